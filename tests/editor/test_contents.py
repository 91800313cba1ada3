from concurrent.futures import ThreadPoolExecutor

from blick.editing.contents import content_of, store_contents, stored_entry


def test_two_servers_store_the_same_files_at_once_in_any_order(site, postgres_url):
    database = site("sentences", url=postgres_url).database
    for attempt in range(5):
        files = [(str(n), content_of(b"%d %d" % (attempt, n))) for n in range(50)]
        with ThreadPoolExecutor(2) as servers:
            list(servers.map(store_contents, [database] * 2, [dict(files), dict(files[::-1])]))
        with database.read() as connection:
            assert all(stored_entry(connection, each.entry.sha256) for _, each in files)
