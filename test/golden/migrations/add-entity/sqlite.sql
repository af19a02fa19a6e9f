-- 0002_add_review.sql
create table "reviews" (
  "id" integer primary key autoincrement,
  "item" integer not null references "items" deferrable initially deferred,
  "stars" integer not null
);

create index "reviews_stars_id_a9721c16" on "reviews" ("stars", "id");

create index "reviews_item_id_0c1cd1e6" on "reviews" ("item", "id");
