/** Why a workbook cannot be read at all. */
export class WorkbookError extends Error {}

export function damaged(cause: string): WorkbookError {
  return new WorkbookError(
    `the workbook is damaged (${cause}); get another copy, or save it again`,
  );
}

export function tooLarge(cause: string): WorkbookError {
  return new WorkbookError(`${cause}; save the sheet as CSV, which can be loaded at any size`);
}
