-- 0002_change_item_address.sql
-- allow-drop: item.address.fax
drop index "items_addresstown_id_47e7f5b3";

drop index "items_addressfax_id_22d651d0";

update "items" set "address" = case when jsonb_typeof("items"."address") = 'object' then ("items"."address" - 'fax'::text - 'town'::text) || jsonb_build_object('city', ("items"."address" -> 'town')) || jsonb_build_object('country', coalesce(nullif(null::jsonb, 'null'), '"NL"'::jsonb)) else "items"."address" end where "address" is distinct from case when jsonb_typeof("items"."address") = 'object' then ("items"."address" - 'fax'::text - 'town'::text) || jsonb_build_object('city', ("items"."address" -> 'town')) || jsonb_build_object('country', coalesce(nullif(null::jsonb, 'null'), '"NL"'::jsonb)) else "items"."address" end;

create index "items_addresscity_id_452392c0" on "items" ((("address" #>> array['city']::text[]) collate "C"), "id");

create index "items_addresscountry_id_d960fada" on "items" ((("address" #>> array['country']::text[]) collate "C"), "id");
