-- 0002_drop_review.sql
-- allow-drop: review
alter table "reviews" drop constraint if exists "reviews_item_45216e8a";

drop table "reviews";
