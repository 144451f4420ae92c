from bench_fixtures import bench, endpoint, pages, people, register, run  # noqa: F401
