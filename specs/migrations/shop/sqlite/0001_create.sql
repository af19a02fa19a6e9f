create table "customers" (
  "id" integer primary key autoincrement,
  "name" text not null,
  "email" text not null,
  "country" text not null
);

create table "products" (
  "id" integer primary key autoincrement,
  "name" text not null,
  "category" text not null,
  "price" text not null,
  "received" integer not null
);

create table "orders" (
  "id" integer primary key autoincrement,
  "customer_id" integer not null references "customers" deferrable initially deferred,
  "placed_on" text not null,
  "status" text not null
);

create table "order_lines" (
  "id" integer primary key autoincrement,
  "order_id" integer not null references "orders" on delete cascade deferrable initially deferred,
  "product_id" integer not null references "products" deferrable initially deferred,
  "quantity" integer not null,
  "unit_price" text not null
);

create unique index "customers_email_f948df58" on "customers" ("email");

create index "customers_name_id_f70ea5bd" on "customers" ("name", "id");

create index "customers_email_id_955b681e" on "customers" ("email", "id");

create index "customers_country_id_28b8fa02" on "customers" ("country", "id");

create index "products_received_id_f14aebac" on "products" ("received", "id");

create index "products_name_id_57641955" on "products" ("name", "id");

create index "orders_placed_on_id_76dab166" on "orders" ("placed_on", "id");

create index "orders_customer_id_placed_on_id_97967d7f" on "orders" ("customer_id", "placed_on", "id");

create index "order_lines_order_id_b87ee5a4" on "order_lines" ("order_id");

create index "order_lines_product_id_feddc0ac" on "order_lines" ("product_id");

-- mcpgen: verify and enforce for product: stock >= 0, where product.stock is received - coalesce(sum(lines.quantity) filter (where lines.order.status <> 'cancelled'), 0), where product.lines is order_line.product_id limit 20
-- mcpgen: verify and enforce for order: transitions of status {"open":["shipped","cancelled"]}
