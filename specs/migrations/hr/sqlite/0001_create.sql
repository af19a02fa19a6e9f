create table "employees" (
  "id" integer primary key autoincrement,
  "name" text not null,
  "position" text,
  "salary" real,
  "age" integer
);

create index "employees_salary_id_9eadc3a5" on "employees" ("salary", "id");

create index "employees_age_id_2f4f486a" on "employees" ("age", "id");

create index "employees_name_id_9f518240" on "employees" ("name", "id");

create index "employees_position_id_cf63dbb1" on "employees" ("position", "id");
