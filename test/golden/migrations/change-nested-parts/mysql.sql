-- 0002_change_item_address.sql
-- allow-drop: item.address.fax
update "items" set "address" = case when cast(json_type("items"."address") as char) = 'OBJECT' then convert(json_set(json_remove("items"."address", '$."fax"', '$."town"'), '$."city"', json_extract(convert(json_extract("items"."address", '$."town"') using utf8mb4) collate utf8mb4_0900_bin, '$'), '$."country"', json_extract(coalesce(nullif(null, 'null'), '"NL"'), '$')) using utf8mb4) collate utf8mb4_0900_bin else "items"."address" end where "address" is not null;
