CREATE TABLE finished_jobs_log (job_id text NOT NULL);

INSERT INTO gue_jobs (job_id, priority, run_at, job_type, args, queue, created_at, updated_at)
VALUES ('01ARZ3NDEKTSV4RRFFQ69G5FA1', 0, now(), 'PrintName', '', '', now(), now()),
       ('01ARZ3NDEKTSV4RRFFQ69G5FA2', 0, now(), 'PrintName', '', '', now(), now());
