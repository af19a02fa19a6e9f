-- 0002_change_item_tag.sql
drop index "items_tag_id_8d14a56d" on "items";

alter table "items" add column _mcpgen_next longtext as (case when "tag" is not null then json_array("tag") end) stored;

alter table "items" drop column "tag", change column _mcpgen_next "tag" longtext;
