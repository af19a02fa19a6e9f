/** One statement to a line. Each one that ends in an `order by` sorts its rows fully. */
export const statements = `
select * from customers
select * from sales
select 1, -2, 'a', null, true, 1.50, 1e3, 9223372036854775807, 9223372036854775808, 7 / 2, -7 / 2, 7 % -3, 7 / 2.0
select id from sales where amount <= 150 order by amount, id
select id, amount from sales order by amount desc, id
select id, city from customers order by city nulls first, id
select id from customers order by score desc nulls last, 1 limit 3 offset 1
select id from customers order by id offset 3
select name from customers order by name
select name, name like 'a%', name ilike 'é%', name not like '_da', name like 'Zoë _' from customers
select upper(name), lower(name), length(name), initcap(city), name || '-' || id from customers
select concat(name, city, is_active, score), concat_ws('|', name, city), is_active || '' from customers
select trim(both 'A' from name), substring(name from 2 for 2), position('d' in name), left(name, 1) from customers
select sum(amount), avg(amount), min(amount), max(amount), count(amount), count(*) from sales
select sum(quantity), avg(quantity), sum(quantity) / count(*), stddev(quantity) from sales
select sum(amount), count(*), max(status), string_agg(status, ',') from sales where false
select status, sum(amount * quantity) as total from sales group by status order by total desc, 1
select status, count(*) filter (where quantity > 1) from sales group by 1 having count(*) > 1
select count(distinct quantity), sum(distinct quantity), count(distinct amount), avg(distinct quantity) from sales
select string_agg(distinct status, ', '), string_agg(distinct status, ',' order by status desc) from sales
select string_agg(name, ', ' order by score desc, id) from customers
select percentile_cont(0.5) within group (order by quantity), mode() within group (order by status) from sales
select percentile_disc(0.25) within group (order by amount desc) from sales
select bool_and(is_active), bool_or(is_active), min(joined_on), max(name), sum(score), avg(score) from customers
select 1 from sales having count(*) > 2
select quantity % 2 + 1, count(*) from sales group by quantity % 2
select 'x' as kind, count(*) from sales group by kind
select c.name, c.city, sum(s.amount) from customers c join sales s on s.customer_id = c.id group by c.id
select c.name, s.id from customers c left join sales s on s.customer_id = c.id and s.status = 'paid'
select c.name, s.id from customers c left join sales s on s.customer_id = c.id and c.id = 1 where s.id is null
select c.name, s.id from customers c right join sales s on s.customer_id = c.id and c.city = 'Oslo'
select c.name, s.id from customers c full join sales s on s.customer_id = c.id and s.quantity > 1
select * from customers full join sales using (id)
select a.id, b.id from customers a right join customers b on a.manager_id = b.id where least(b.id = 3, a.is_active) union all select a.id, b.id from sales a full join sales b on a.id = b.id + 10
select id, name, status from customers natural join sales
select a.id, b.id, s.id from customers a, customers b left join sales s on s.customer_id = b.id where a.manager_id = b.id
select a.id, s.id from customers a left join (customers b join sales s on s.customer_id = b.id) on a.manager_id = b.id
select c.* from public.customers c cross join sales where sales.id = 1
select distinct city from customers order by city desc
select distinct amount * 0 from sales
select distinct on (customer_id) customer_id, id from sales order by customer_id, amount desc, id
select distinct on (status) status, count(*) from sales group by status, quantity order by status, 2 desc
select id from customers where id in (select customer_id from sales)
select id, id not in (select customer_id from sales) from customers
select id from sales where amount in (99.0, 100, 0.2)
select id from sales where amount in (select 100 union select 0.2)
select id from sales where (customer_id, status) in ((1, 'paid'), (2, 'open'))
select id from sales where (customer_id, quantity) in (select id, 7 from customers)
select id, (customer_id, quantity) >= (2, 7), (customer_id, amount) <> (1, 99) from sales
select id, amount > all (select amount from sales where status = 'open'), amount <> any (select 99) from sales
select id, amount >= all (select amount from sales), quantity < any (select id from customers where false) from sales
select status from sales group by status having count(*) >= all (select count(*) from sales group by status)
select id, status = any(array['open', 'void']), status like any(array['p%', 'v%']), quantity <> all(array[1, 3]) from sales
select name, (select sum(amount) from sales where customer_id = c.id) from customers c
select name, (select name from customers m where m.id = c.manager_id) from customers c
select name, (select id from sales where customer_id = c.id order by amount desc limit 1) from customers c
select name from customers c where not exists (select * from sales where customer_id = c.id)
select city, (select count(*) from customers o where o.city = c.city) from customers c group by city
select x.a, b from (select id, name from customers) as x (a, b) where a > 2
select city from customers union select status from sales order by 1
select amount from sales union select 100 union select null
select quantity from sales union all select amount from sales
select quantity from sales intersect select id from customers
select quantity from sales except select id from customers
select quantity from sales intersect all select * from (values (3), (3), (3), (7)) v
select quantity from sales except all select * from (values (3), (7), (7)) v
(select id from sales order by amount limit 1) union all (select id from sales order by amount desc limit 2)
select joined_on from customers union select '2020-01-01'
values (1, 'a'), (2.5, null) order by 1 desc
with paid as (select * from sales where status = 'paid'), n (total) as (select count(*) from paid) select id, total from paid, n
with customers as (select 1 as id) select * from customers
with recursive chain as (select id, 0 as depth, name::text as path from customers where manager_id is null union all select c.id, depth + 1, path || '/' || c.name from customers c join chain on c.manager_id = chain.id) select * from chain
with recursive n (i) as (select 1 union select i % 3 + 1 from n) select sum(i) from n
with recursive n (i) as (select 1 union all select i + 1 from n) select i from n limit 4
select * from generate_series(1, 10, 4)
select d::date, count(s.id) from generate_series(date '2026-01-01', '2026-04-01', interval '1 month') as d left join sales s on date_trunc('month', s.sold_at) = d group by 1 order by 1
select generate_series(max(quantity), min(quantity), -3) as n from sales
select id, generate_series(1, quantity) * 2 from sales where id < 5
select id, row_number() over (order by amount desc, id), rank() over (order by quantity), dense_rank() over (order by sold_at) from sales
select id, sum(amount) over (order by id), avg(quantity) over (partition by status), count(*) over () from sales
select id, lag(amount) over w, lead(amount, 2, 0) over w, first_value(status) over w, ntile(3) over w from sales window w as (order by id)
select id, sum(amount) over (order by id rows between 1 preceding and 1 following), max(amount) over (order by id rows 2 preceding) from sales
select id, sum(quantity) over (order by quantity range between 2 preceding and current row exclude ties) from sales
select id, count(*) over (order by sold_at range between interval '24 hours' preceding and current row) from sales
select id, count(*) filter (where status = 'paid') over (order by quantity groups 1 preceding), percent_rank() over (order by amount), cume_dist() over (order by 1) from sales
select status, sum(amount), rank() over (order by sum(amount) desc), 100 * count(*) / sum(count(*)) over () from sales group by status
select case when amount > 100 then 'big' when amount > 0 then 'small' end, case status when 'paid' then amount else 0 end from sales
select case when quantity = 0 then null else 10 / quantity end, 10 / nullif(quantity, 0), coalesce(amount, quantity), greatest(amount, 1, null) from sales
select is_active is true, is_active is not false, is_active is unknown, not is_active, city is distinct from 'Oslo' from customers
select id from sales where quantity between 1 and 3 or amount not between symmetric 100 and 0
select amount::text, amount::numeric(30, 1), quantity::text::int, round(amount, 1), amount::float, status::varchar(2) from sales
select round(2.5), round(2.5::float), 2.5::int, (-2.5)::int, cast('12' as int) + 1, true::int
select date_trunc('month', sold_at), sold_at::date, extract(year from sold_at), extract(dow from sold_at), to_char(sold_at, 'YYYY-MM-DD HH24:MI') from sales
select sold_at + interval '1 day', sold_at - packed_at, sold_at at time zone 'Asia/Kathmandu', packed_at::timestamptz from sales
select joined_on + 1, joined_on - date '2024-01-01', joined_on + interval '1' year, age(date '2027-01-01', joined_on), date_trunc('week', joined_on) from customers
select id from sales where sold_at >= '2026-02-01' and sold_at < date '2026-03-29'
select id from customers where joined_on >= timestamp '2025-12-31 00:00:01' or joined_on < timestamptz '2024-02-29 12:00'
select id, packed_at >= timestamptz '2026-03-29 01:15Z', packed_at < timestamptz '2026-02-03 10:00Z' from sales
select id, quantity > 2.5, -2.0 = quantity, quantity <= -1.5, quantity = 0.5 from sales
select max(packed_at - sold_at::timestamp), avg(packed_at - sold_at::timestamp) from sales
select id from sales order by packed_at - sold_at::timestamp, id
select current_date - now()::date, current_date > joined_on - 36500, make_interval(days => 3), date(timestamp '2026-01-01 10:00') from customers
`
  .trim()
  .split("\n");
