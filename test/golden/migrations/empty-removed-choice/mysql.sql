-- 0002_change_item_status.sql
-- allow-drop: item.status
update "items" set "status" = case "items"."status" when 'draft' then 'draft' when 'sold' then 'sold' end where "status" is not null;
