-- Never built: the tests run on the table that dirty.sql makes.
select 1
