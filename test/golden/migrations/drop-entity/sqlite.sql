-- 0002_drop_review.sql
-- allow-drop: review
drop table "reviews";
