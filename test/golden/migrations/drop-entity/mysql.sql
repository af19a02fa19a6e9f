-- 0002_drop_review.sql
-- allow-drop: review
alter table "reviews" drop foreign key "reviews_item_225053aa";

drop table "reviews";
