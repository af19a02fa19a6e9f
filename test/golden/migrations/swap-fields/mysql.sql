-- 0002_change_item_width_and_more.sql
drop index "items_width_id_55d63f1a" on "items";

drop index "items_height_id_78c224b8" on "items";

alter table "items" rename column "height" to "_mcpgen_renaming_0";

alter table "items" rename column "width" to "_mcpgen_renaming_1";

alter table "items" rename column "_mcpgen_renaming_0" to "width";

alter table "items" rename column "_mcpgen_renaming_1" to "height";

create index "items_width_id_55d63f1a" on "items" ("width", "id");

create index "items_height_id_78c224b8" on "items" ("height", "id");
