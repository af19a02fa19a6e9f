import { readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { pascalCase } from "change-case";
import { temporaryProject } from "../support/project.js";

export interface Question {
  readonly text: string;
  /** In the names and the dialect of an imported server. */
  readonly sql: string;
}

const sold = "invoice_lines l join tracks t using (track_id)";
const name = "first_name || ' ' || last_name";

/** Each sorts its rows fully, so that two servers' answers can be compared. */
export const questions: readonly Question[] = Object.entries({
  "How many tracks are there?": "select count(*) from tracks",
  "What is the email address of Frank Harris?":
    "select email from customers where first_name = 'Frank' and last_name = 'Harris'",
  "Which albums has AC/DC made?":
    "select title from albums join artists using (artist_id) where name = 'AC/DC' order by 1",
  "Who are the five best customers?": `select ${name} as customer, round(sum(total), 2) as spent from customers join invoices using (customer_id) group by customer_id, 1 order by 2 desc, 1 limit 5`,
  "What is the revenue by country?":
    "select billing_country, round(sum(total), 2) as revenue from invoices group by 1 order by 2 desc, 1",
  "What was the revenue in each year?":
    "select to_char(invoice_date, 'YYYY') as year, round(sum(total), 2) as revenue from invoices group by 1 order by 1",
  "What was the revenue in each month of 2024?":
    "select to_char(invoice_date, 'YYYY-MM') as month, round(sum(total), 2) as revenue from invoices where invoice_date >= '2024-01-01' and invoice_date < '2025-01-01' group by 1 order by 1",
  "Which five genres sell most?": `select g.name, sum(quantity) as units from ${sold} join genres g using (genre_id) group by 1 order by 2 desc, 1 limit 5`,
  "Which ten artists earn most?": `select r.name, round(sum(l.unit_price * quantity), 2) as revenue from ${sold} join albums using (album_id) join artists r using (artist_id) group by 1 order by 2 desc, 1 limit 10`,
  "How much has each sales agent sold?":
    "select e.last_name, round(sum(total), 2) as sales from employees e join customers c on c.support_rep_id = e.employee_id join invoices using (customer_id) group by 1 order by 2 desc",
  "Who reports to whom?":
    "select e.last_name, m.last_name as manager from employees e left join employees m on m.employee_id = e.reports_to order by 1",
  "What are the five longest tracks?":
    "select name, milliseconds / 60000 as minutes from tracks order by milliseconds desc limit 5",
  "How many tracks have never been sold?":
    "select count(*) from tracks t where not exists (select 1 from invoice_lines l where l.track_id = t.track_id)",
  "How many tracks does each playlist have?":
    "select playlist_id, name, count(track_id) as size from playlists left join playlist_tracks using (playlist_id) group by 1, 2 order by 1",
  "What is the average invoice in Germany?":
    "select round(avg(total), 2) as average from invoices where billing_country = 'Germany'",
  "Which genres do Brazilians buy?": `select g.name, count(*) as units from ${sold} join genres g using (genre_id) join invoices using (invoice_id) where billing_country = 'Brazil' group by 1 order by 2 desc, 1`,
  "What was on invoice 100?": `select name, l.unit_price, quantity from ${sold} where invoice_id = 100 order by 1`,
  "Which albums have more than 25 tracks?":
    "select title, count(*) as size from albums join tracks using (album_id) group by 1 having count(*) > 25 order by 2 desc, 1",
  "What share of the tracks has each media type?":
    "select m.name, round(100.0 * count(*) / sum(count(*)) over (), 1) as percent from tracks join media_types m using (media_type_id) group by 1 order by 2 desc",
  "Who is the best customer in each country?":
    "select country, last_name, spent from (select country, last_name, round(sum(total), 2) as spent, row_number() over (partition by country order by round(sum(total), 2) desc, last_name) as place from customers join invoices using (customer_id) group by 1, 2) r where place = 1 order by 1",
}).map(([text, sql]) => ({ text, sql }));

const tables =
  /\b(album|artist|customer|employee|genre|invoice|invoice_line|media_type|playlist|playlist_track|track)s\b/g;

/** The same statement in the SQLite file's own names and dialect. */
export function forSqlite(sql: string): string {
  return sql
    .replace(/to_char\((\w+), '(.*?)'\)/, (_, value: string, format: string) => {
      return `strftime('${format.replace("YYYY", "%Y").replace("MM", "%m")}', ${value})`;
    })
    .replace(tables, (_, table: string) => pascalCase(table))
    .replace(/\b(?!row_number)[a-z]+(?:_[a-z]+)+\b/g, (it) => pascalCase(it));
}

/** Creates the database in a temporary folder, and returns its path. */
export function chinookFile(data: string): string {
  const file = join(temporaryProject({}), "chinook.db");
  new Sqlite(file).exec(readFileSync(join(data, "chinook/Chinook_Sqlite.sql"), "utf8")).close();
  return file;
}
