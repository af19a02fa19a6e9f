-- 0002_change_indexes.sql
drop index "items_name_a8ac6401" on "items";

alter table "items" add column "_mcpgen_unique_name_region_83d146a3" binary(32) as (unhex(sha2(concat(sha2("name", 256), sha2("region", 256)), 256))) virtual invisible unique;

create index "items_name_region_9d519a32" on "items" ("name"(100), "region"(100));

create index "items_region_9b841907" on "items" ("region"(100));
