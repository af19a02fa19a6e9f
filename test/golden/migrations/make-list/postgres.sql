-- 0002_change_item_tag.sql
drop index "items_tag_id_e79e8319";

alter table "items" alter column "tag" type jsonb using case when "tag" is not null then jsonb_build_array("tag") end;
