-- 0002_change_item_title.sql
drop index "items_name_8a026686";

drop index "items_name_id_dd0b1ce4";

alter table "items" rename column "name" to "title";

create unique index "items_title_ae398fcf" on "items" ("title");

create index "items_title_id_f534de14" on "items" ("title", "id");
