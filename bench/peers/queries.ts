import Sqlite from "better-sqlite3";

const database = new Sqlite("work.db");

export const queries = {
  create: database.prepare(
    "insert into employees (name, email, department, salary) values (:name, :email, :department, :salary) returning *",
  ),
  get: database.prepare("select * from employees where id = :id"),
  update: database.prepare("update employees set salary = :salary where id = :id returning *"),
  remove: database.prepare("delete from employees where id = :id returning *"),
  hotels: database.prepare(
    "select * from hotels where city = :city and price < :max_price order by price limit :limit",
  ),
  weather: database.prepare("select * from weather where city = :city"),
};

export function asResult(value: unknown): { content: { type: "text"; text: string }[] } {
  return { content: [{ type: "text", text: JSON.stringify(value ?? null) }] };
}
