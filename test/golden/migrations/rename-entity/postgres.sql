-- 0002_rename_product_and_more.sql
alter table "reviews" drop constraint if exists "reviews_item_45216e8a";

alter table "items" drop constraint if exists "items_key_f1a66d9a";

drop index "items_name_id_dd0b1ce4";

alter table "items" rename to "products";

alter table "products" add constraint "products_key_b7fbe076" primary key ("id");

create index "products_name_id_57641955" on "products" ("name", "id");

alter table "reviews" add constraint "reviews_item_a43b407d" foreign key ("item") references "products" deferrable initially deferred;
