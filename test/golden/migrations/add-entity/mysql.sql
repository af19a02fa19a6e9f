-- 0002_add_review.sql
create table "reviews" (
  "id" bigint not null auto_increment,
  "item" bigint not null,
  "stars" bigint not null,
  primary key ("id")
) engine InnoDB row_format dynamic collate utf8mb4_0900_bin;

create index "reviews_stars_id_8e1f87a9" on "reviews" ("stars", "id");

create index "reviews_item_id_d09521f1" on "reviews" ("item", "id");

alter table "reviews" add constraint "reviews_item_225053aa" foreign key ("item") references "items" ("id");
