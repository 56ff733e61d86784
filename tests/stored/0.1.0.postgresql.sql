SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA dbos;
CREATE FUNCTION dbos.enqueue_workflow(workflow_name text, queue_name text, positional_args json[] DEFAULT ARRAY[]::json[], named_args json DEFAULT '{}'::json, class_name text DEFAULT NULL::text, config_name text DEFAULT NULL::text, workflow_id text DEFAULT NULL::text, app_version text DEFAULT NULL::text, timeout_ms bigint DEFAULT NULL::bigint, deadline_epoch_ms bigint DEFAULT NULL::bigint, deduplication_id text DEFAULT NULL::text, priority integer DEFAULT NULL::integer, queue_partition_key text DEFAULT NULL::text, authenticated_user text DEFAULT NULL::text, authenticated_roles text DEFAULT NULL::text, delay_until_epoch_ms bigint DEFAULT NULL::bigint, application_name text DEFAULT NULL::text, object_name text DEFAULT NULL::text, object_id text DEFAULT NULL::text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_workflow_id TEXT;
    v_serialized_inputs TEXT;
    v_owner_xid TEXT;
    v_recovery_attempts INT4 := 0;
    v_priority INT4;
    v_status TEXT;
BEGIN
    -- Validate required parameters
    IF workflow_name IS NULL OR workflow_name = '' THEN
        RAISE EXCEPTION 'Workflow name cannot be null or empty';
    END IF;
    IF queue_name IS NULL OR queue_name = '' THEN
        RAISE EXCEPTION 'Queue name cannot be null or empty';
    END IF;
    IF named_args IS NOT NULL AND jsonb_typeof(named_args::jsonb) != 'object' THEN
        RAISE EXCEPTION 'Named args must be a JSON object';
    END IF;
    IF workflow_id IS NOT NULL AND workflow_id = '' THEN
        RAISE EXCEPTION 'Workflow ID cannot be an empty string if provided.';
    END IF;
    IF delay_until_epoch_ms IS NOT NULL AND delay_until_epoch_ms < 0 THEN
        RAISE EXCEPTION 'delay_until_epoch_ms must be >= 0';
    END IF;
    IF (object_name IS NULL) != (object_id IS NULL) THEN
        RAISE EXCEPTION 'object_name and object_id must be given together';
    END IF;
    IF object_name = '' OR object_id = '' THEN
        RAISE EXCEPTION 'object_name and object_id cannot be empty strings';
    END IF;
    IF object_name IS NOT NULL AND (class_name IS NOT NULL OR config_name IS NOT NULL) THEN
        RAISE EXCEPTION 'object_name and object_id cannot be combined with class_name or config_name';
    END IF;
    v_workflow_id := COALESCE(workflow_id, gen_random_uuid()::TEXT);
    v_owner_xid := gen_random_uuid()::TEXT;
    v_priority := COALESCE(priority, 0);
    v_serialized_inputs := json_build_object(
        'positionalArgs', positional_args,
        'namedArgs', named_args
    )::TEXT;
    v_status := CASE WHEN delay_until_epoch_ms IS NULL THEN 'ENQUEUED' ELSE 'DELAYED' END;
    INSERT INTO "dbos".workflow_status (
        workflow_uuid, status,
        name, class_name, config_name,
        queue_name, deduplication_id, priority, queue_partition_key,
        application_version,
        recovery_attempts,
        workflow_timeout_ms, workflow_deadline_epoch_ms,
        parent_workflow_id, owner_xid, serialization,
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    ) VALUES (
        v_workflow_id, v_status,
        workflow_name, class_name, config_name,
        queue_name, deduplication_id, v_priority, queue_partition_key,
        app_version,
        v_recovery_attempts,
        timeout_ms, deadline_epoch_ms,
        NULL, v_owner_xid, 'portable_json',
        authenticated_user, authenticated_roles,
        delay_until_epoch_ms, application_name,
        object_name, object_id
    )
    ON CONFLICT (workflow_uuid)
    DO UPDATE SET
        updated_at = EXCLUDED.updated_at;
    INSERT INTO "dbos".workflow_input (
        workflow_uuid, inputs
    ) VALUES (
        v_workflow_id, v_serialized_inputs
    )
    ON CONFLICT (workflow_uuid) DO NOTHING;
    RETURN v_workflow_id;
EXCEPTION
    WHEN unique_violation THEN
        RAISE EXCEPTION 'DBOS queue duplicated'
            USING DETAIL = format('Workflow %s with queue %s and deduplication ID %s already exists', v_workflow_id, queue_name, deduplication_id),
                ERRCODE = 'unique_violation';
END;
$$;
CREATE FUNCTION dbos.notifications_function() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    payload text := NEW.destination_uuid || '::' || NEW.topic;
BEGIN
    PERFORM pg_notify('dbos_notifications_channel', payload);
    RETURN NEW;
END;
$$;
CREATE FUNCTION dbos.send_message(destination_id text, message json, topic text DEFAULT NULL::text, message_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    v_topic TEXT := COALESCE(topic, '__null__topic__');
    v_message_id TEXT := COALESCE(message_id, gen_random_uuid()::TEXT);
BEGIN
    INSERT INTO "dbos".notifications (
        destination_uuid, topic, message, message_uuid, serialization
    ) VALUES (
        destination_id, v_topic, message, v_message_id, 'portable_json'
    )
    ON CONFLICT (message_uuid) DO NOTHING;
    UPDATE "dbos".workflow_status
    -- Status is tested in SET, not WHERE, so the planner cannot scan idx_workflow_status_suspended.
    SET delay_until_epoch_ms = CASE WHEN status = 'SUSPENDED' THEN 0 ELSE delay_until_epoch_ms END
    WHERE workflow_uuid = destination_id
        AND suspend_key = v_topic;
EXCEPTION
    WHEN foreign_key_violation THEN
        RAISE EXCEPTION 'DBOS non-existent workflow'
            USING DETAIL = format('Destination workflow %s does not exist', destination_id),
                ERRCODE = 'foreign_key_violation';
END;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE dbos.application_versions (
    version_id text NOT NULL,
    version_name text NOT NULL,
    version_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text
);
CREATE TABLE dbos.dbos_migrations (
    version bigint NOT NULL
);
CREATE TABLE dbos.durable_object_state (
    application_name text NOT NULL,
    object_name text NOT NULL,
    object_id text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.event_dispatch_kv (
    service_name text NOT NULL,
    workflow_fn_name text NOT NULL,
    key text NOT NULL,
    value text,
    update_seq numeric(38,0),
    update_time numeric(38,15)
);
CREATE TABLE dbos.external_objects (
    object_key text NOT NULL,
    store_id text NOT NULL,
    workflow_uuid text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE dbos.notifications (
    message_uuid text DEFAULT gen_random_uuid() NOT NULL,
    destination_uuid text NOT NULL,
    topic text,
    message text NOT NULL,
    created_at_epoch_ms bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    serialization text,
    consumed boolean DEFAULT false NOT NULL,
    consumed_by_function_id integer
);
CREATE TABLE dbos.operation_outputs (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    function_name text DEFAULT ''::text NOT NULL,
    output text,
    error text,
    child_workflow_id text,
    started_at_epoch_ms bigint,
    completed_at_epoch_ms bigint,
    serialization text,
    application_name text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.queues (
    queue_id text DEFAULT (gen_random_uuid())::text NOT NULL,
    name text NOT NULL,
    concurrency integer,
    worker_concurrency integer,
    rate_limit_max integer,
    rate_limit_period_sec double precision,
    priority_enabled boolean DEFAULT false NOT NULL,
    partition_queue boolean DEFAULT false NOT NULL,
    polling_interval_sec double precision DEFAULT 1.0 NOT NULL,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL,
    application_name text,
    partition_concurrency integer,
    partition_worker_concurrency integer,
    partition_rate_limit_max integer,
    partition_rate_limit_period_sec double precision
);
CREATE TABLE dbos.streams (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    "offset" integer NOT NULL,
    function_id integer DEFAULT 0 NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events (
    workflow_uuid text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_events_history (
    workflow_uuid text NOT NULL,
    function_id integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    serialization text
);
CREATE TABLE dbos.workflow_input (
    workflow_uuid text NOT NULL,
    inputs text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_output (
    workflow_uuid text NOT NULL,
    output text,
    error text,
    retention_timestamp bigint DEFAULT ((EXTRACT(epoch FROM now()) * 1000.0))::bigint NOT NULL
);
CREATE TABLE dbos.workflow_schedules (
    schedule_id text NOT NULL,
    schedule_name text NOT NULL,
    workflow_name text NOT NULL,
    workflow_class_name text,
    schedule text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    context text NOT NULL,
    last_fired_at text,
    automatic_backfill boolean DEFAULT false NOT NULL,
    cron_timezone text,
    queue_name text,
    application_name text,
    object_name text,
    object_id text,
    queue_partition_key text
);
CREATE TABLE dbos.workflow_status (
    workflow_uuid text NOT NULL,
    status text,
    name text,
    authenticated_user text,
    assumed_role text,
    authenticated_roles text,
    request text,
    output text,
    error text,
    executor_id text,
    created_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    updated_at bigint DEFAULT ((EXTRACT(epoch FROM clock_timestamp()) * 1000.0))::bigint NOT NULL,
    application_version text,
    application_id text,
    class_name character varying(255) DEFAULT NULL::character varying,
    config_name character varying(255) DEFAULT NULL::character varying,
    recovery_attempts bigint DEFAULT 0,
    queue_name text,
    workflow_timeout_ms bigint,
    workflow_deadline_epoch_ms bigint,
    inputs text,
    started_at_epoch_ms bigint,
    deduplication_id text,
    priority integer DEFAULT 0 NOT NULL,
    queue_partition_key text,
    forked_from text,
    owner_xid text,
    parent_workflow_id text,
    serialization text,
    delay_until_epoch_ms bigint,
    was_forked_from boolean DEFAULT false NOT NULL,
    rate_limited boolean DEFAULT false NOT NULL,
    completed_at bigint,
    attributes jsonb,
    schedule_name text,
    debounce_deadline_epoch_ms bigint,
    is_debounced boolean DEFAULT false NOT NULL,
    application_name text,
    creator_xid text,
    suspend_key text,
    archive_pending boolean,
    result_waiter_ids text[],
    object_name text,
    object_id text
);
CREATE TABLE public.actions (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    project_id integer NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    suite_id integer,
    version_id integer,
    replaces integer,
    target text,
    hours double precision,
    ended_at timestamp without time zone,
    digest text NOT NULL,
    reason text NOT NULL,
    requested_by json NOT NULL,
    authors json NOT NULL,
    authority text NOT NULL,
    decided_by json,
    decided_at timestamp without time zone,
    comment text
);
CREATE SEQUENCE public.actions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.actions_id_seq OWNED BY public.actions.id;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.answers (
    target_id integer NOT NULL,
    example_id integer NOT NULL,
    repeat integer NOT NULL,
    run_id integer NOT NULL,
    answer text NOT NULL
);
CREATE TABLE public.api_keys (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    project_id integer NOT NULL,
    user_id integer NOT NULL,
    name text NOT NULL,
    scopes json NOT NULL,
    token_hash text NOT NULL,
    hint text NOT NULL,
    expires_at timestamp without time zone,
    revoked_at timestamp without time zone
);
CREATE SEQUENCE public.api_keys_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.api_keys_id_seq OWNED BY public.api_keys.id;
CREATE TABLE public.audit_events (
    tenant_id integer NOT NULL,
    sequence integer NOT NULL,
    at text NOT NULL,
    actor json NOT NULL,
    action text NOT NULL,
    object text NOT NULL,
    details json NOT NULL,
    hash text NOT NULL
);
CREATE TABLE public.bound_address (
    id integer NOT NULL,
    host text NOT NULL,
    port integer NOT NULL
);
CREATE TABLE public.cases (
    run_id integer NOT NULL,
    outcome integer NOT NULL,
    "position" integer NOT NULL,
    marks text NOT NULL
);
CREATE TABLE public.connection_shares (
    connection_id integer NOT NULL,
    run_id integer NOT NULL,
    slots integer NOT NULL,
    renewed double precision NOT NULL
);
CREATE TABLE public.connections (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    name text NOT NULL,
    name_key text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    url text NOT NULL,
    encrypted_secret text,
    secret_header text,
    timeout_ms integer NOT NULL,
    max_concurrency integer NOT NULL,
    requests_per_minute integer
);
CREATE SEQUENCE public.connections_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.connections_id_seq OWNED BY public.connections.id;
CREATE TABLE public.dataset_rows (
    version_id integer NOT NULL,
    "position" integer NOT NULL,
    example_id integer NOT NULL,
    key text
);
CREATE TABLE public.dataset_versions (
    id integer NOT NULL,
    dataset_id integer NOT NULL,
    number integer NOT NULL,
    state text NOT NULL,
    digest text,
    example_count integer NOT NULL,
    leakage_count integer NOT NULL,
    revision integer NOT NULL,
    authors json NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.dataset_versions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dataset_versions_id_seq OWNED BY public.dataset_versions.id;
CREATE TABLE public.datasets (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    ref text NOT NULL,
    ref_key text NOT NULL COLLATE pg_catalog."C",
    description text NOT NULL,
    managed boolean NOT NULL
);
CREATE SEQUENCE public.datasets_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.datasets_id_seq OWNED BY public.datasets.id;
CREATE TABLE public.examples (
    id integer NOT NULL,
    tenant_id integer NOT NULL,
    digest bytea NOT NULL,
    body text NOT NULL,
    erasure_seal text
);
CREATE SEQUENCE public.examples_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.examples_id_seq OWNED BY public.examples.id;
CREATE TABLE public.executions (
    id integer NOT NULL,
    target_id integer NOT NULL,
    scorer_digest text NOT NULL,
    commit text NOT NULL,
    exit_status integer NOT NULL,
    output text NOT NULL,
    recorded_by json NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.executions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.executions_id_seq OWNED BY public.executions.id;
CREATE TABLE public.experiments (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    version_id integer NOT NULL,
    run_ids json NOT NULL,
    targets json NOT NULL,
    created_by json NOT NULL
);
CREATE SEQUENCE public.experiments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.experiments_id_seq OWNED BY public.experiments.id;
CREATE TABLE public.idempotency_keys (
    tenant_id integer NOT NULL,
    caller text NOT NULL,
    key_hash text NOT NULL,
    request_digest text NOT NULL,
    object_id text NOT NULL
);
CREATE TABLE public.leaked_rows (
    version_id integer NOT NULL,
    "position" integer NOT NULL,
    other_position integer NOT NULL,
    kind text NOT NULL
);
CREATE TABLE public.links (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    project_id integer NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    url text NOT NULL,
    encrypted_secret text NOT NULL,
    busy_until timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.links_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.links_id_seq OWNED BY public.links.id;
CREATE TABLE public.messages (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    link_id integer NOT NULL,
    type text NOT NULL,
    body text NOT NULL,
    attempts integer NOT NULL,
    next_attempt_at timestamp without time zone,
    last_error text
);
CREATE SEQUENCE public.messages_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.messages_id_seq OWNED BY public.messages.id;
CREATE TABLE public.output_uploads (
    id integer NOT NULL,
    target_id integer NOT NULL,
    supplied_by json NOT NULL,
    output_count integer NOT NULL,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.output_uploads_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.output_uploads_id_seq OWNED BY public.output_uploads.id;
CREATE TABLE public.pins (
    tenant_id integer NOT NULL,
    sort text NOT NULL,
    ref text NOT NULL,
    version_id integer NOT NULL,
    number integer NOT NULL
);
CREATE TABLE public.projects (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    name text NOT NULL,
    name_key text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.projects_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.projects_id_seq OWNED BY public.projects.id;
CREATE TABLE public.promotions (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    target text NOT NULL,
    family text NOT NULL,
    dry_run boolean NOT NULL,
    rollback boolean NOT NULL,
    reason text NOT NULL,
    status text NOT NULL,
    run_ids json NOT NULL,
    created_by json NOT NULL,
    decided_at timestamp without time zone,
    gate json
);
CREATE SEQUENCE public.promotions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.promotions_id_seq OWNED BY public.promotions.id;
CREATE TABLE public.received_messages (
    link_id integer NOT NULL,
    id_hash text NOT NULL,
    received_at timestamp without time zone NOT NULL
);
CREATE TABLE public.recorded_outputs (
    target_id integer NOT NULL,
    input_digest bytea NOT NULL,
    upload_id integer NOT NULL,
    repeat integer NOT NULL,
    answer text NOT NULL
);
CREATE TABLE public.reports (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    run_id integer NOT NULL,
    expires_at timestamp without time zone NOT NULL,
    superseded_at timestamp without time zone,
    content json NOT NULL
);
CREATE SEQUENCE public.reports_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.reports_id_seq OWNED BY public.reports.id;
CREATE TABLE public.results (
    run_id integer NOT NULL,
    target_id integer NOT NULL,
    "position" integer NOT NULL,
    repeat integer NOT NULL,
    example_id integer NOT NULL,
    answer_run_id integer,
    error text,
    scores text NOT NULL
);
CREATE TABLE public.runs (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    suite_id integer NOT NULL,
    version_id integer NOT NULL,
    target_id integer NOT NULL,
    target_digest text NOT NULL,
    baseline_id integer,
    baseline_digest text,
    kind text NOT NULL,
    origin_id integer,
    previous_id integer,
    mode text NOT NULL,
    window_start timestamp without time zone,
    window_end timestamp without time zone,
    seed text NOT NULL,
    budget_tokens integer,
    created_by json NOT NULL,
    activation integer,
    gating boolean NOT NULL,
    started_at timestamp without time zone NOT NULL,
    deadline timestamp without time zone NOT NULL,
    status text NOT NULL,
    plain_reason text NOT NULL,
    said text NOT NULL,
    finished_at timestamp without time zone,
    owner integer NOT NULL,
    done integer NOT NULL,
    total integer NOT NULL,
    tokens bigint NOT NULL,
    filters json,
    summary json
);
CREATE SEQUENCE public.runs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;
CREATE TABLE public.samples (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    target_id integer NOT NULL,
    example_id integer NOT NULL,
    answer text
);
CREATE SEQUENCE public.samples_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.samples_id_seq OWNED BY public.samples.id;
CREATE TABLE public.scorer_versions (
    id integer NOT NULL,
    scorer_id integer NOT NULL,
    number integer NOT NULL,
    kind text NOT NULL,
    revision integer NOT NULL,
    config json NOT NULL,
    digest text NOT NULL,
    author json,
    created_at timestamp without time zone NOT NULL
);
CREATE SEQUENCE public.scorer_versions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.scorer_versions_id_seq OWNED BY public.scorer_versions.id;
CREATE TABLE public.scorers (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    ref text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    built_in boolean NOT NULL,
    active_version integer
);
CREATE SEQUENCE public.scorers_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.scorers_id_seq OWNED BY public.scorers.id;
CREATE TABLE public.sessions (
    token_hash text NOT NULL,
    user_id integer NOT NULL,
    expires_at timestamp without time zone NOT NULL
);
CREATE TABLE public.sign_in_links (
    token_hash text NOT NULL,
    user_id integer NOT NULL,
    expires_at timestamp without time zone NOT NULL,
    reusable boolean NOT NULL
);
CREATE TABLE public.signing_keys (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    public_key text NOT NULL,
    encrypted_private_key text NOT NULL
);
CREATE SEQUENCE public.signing_keys_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.signing_keys_id_seq OWNED BY public.signing_keys.id;
CREATE TABLE public.suite_versions (
    id integer NOT NULL,
    suite_id integer NOT NULL,
    number integer NOT NULL,
    state text NOT NULL,
    digest text,
    etag text NOT NULL,
    authors json NOT NULL,
    created_at timestamp without time zone NOT NULL,
    blocking boolean NOT NULL,
    comparative boolean NOT NULL,
    case_count integer NOT NULL,
    example_count integer NOT NULL,
    pins json,
    content json NOT NULL
);
CREATE SEQUENCE public.suite_versions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.suite_versions_id_seq OWNED BY public.suite_versions.id;
CREATE TABLE public.suites (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    project_id integer NOT NULL,
    name text NOT NULL,
    name_key text NOT NULL COLLATE pg_catalog."C",
    search_key text NOT NULL,
    description text NOT NULL,
    kind text NOT NULL,
    target_type text NOT NULL,
    target_ref text NOT NULL,
    target_version text,
    archived boolean NOT NULL,
    deleted boolean NOT NULL,
    active_version integer,
    activation integer NOT NULL,
    case_count integer NOT NULL,
    blocking boolean NOT NULL,
    last_run_id text,
    last_run_status text
);
CREATE SEQUENCE public.suites_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.suites_id_seq OWNED BY public.suites.id;
CREATE TABLE public.target_versions (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    name text NOT NULL,
    family text NOT NULL,
    kind text NOT NULL,
    connection_id integer,
    config json NOT NULL,
    digest text NOT NULL,
    created_by json NOT NULL,
    promotion_rank integer,
    trusted_runs json,
    trusted_upload integer,
    commit text,
    answered boolean NOT NULL
);
CREATE SEQUENCE public.target_versions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.target_versions_id_seq OWNED BY public.target_versions.id;
CREATE TABLE public.tenants (
    id integer NOT NULL,
    name text NOT NULL,
    audit_count integer NOT NULL,
    audit_hash text NOT NULL
);
CREATE SEQUENCE public.tenants_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tenants_id_seq OWNED BY public.tenants.id;
CREATE TABLE public.users (
    id integer NOT NULL,
    public_id text NOT NULL,
    tenant_id integer NOT NULL,
    created_at timestamp without time zone NOT NULL,
    name text NOT NULL,
    email text,
    issuer text,
    subject text,
    roles json NOT NULL,
    invited boolean NOT NULL,
    disabled boolean NOT NULL
);
CREATE SEQUENCE public.users_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
CREATE TABLE public.workers (
    executor_id text NOT NULL,
    seen double precision NOT NULL
);
ALTER TABLE ONLY public.actions ALTER COLUMN id SET DEFAULT nextval('public.actions_id_seq'::regclass);
ALTER TABLE ONLY public.api_keys ALTER COLUMN id SET DEFAULT nextval('public.api_keys_id_seq'::regclass);
ALTER TABLE ONLY public.connections ALTER COLUMN id SET DEFAULT nextval('public.connections_id_seq'::regclass);
ALTER TABLE ONLY public.dataset_versions ALTER COLUMN id SET DEFAULT nextval('public.dataset_versions_id_seq'::regclass);
ALTER TABLE ONLY public.datasets ALTER COLUMN id SET DEFAULT nextval('public.datasets_id_seq'::regclass);
ALTER TABLE ONLY public.examples ALTER COLUMN id SET DEFAULT nextval('public.examples_id_seq'::regclass);
ALTER TABLE ONLY public.executions ALTER COLUMN id SET DEFAULT nextval('public.executions_id_seq'::regclass);
ALTER TABLE ONLY public.experiments ALTER COLUMN id SET DEFAULT nextval('public.experiments_id_seq'::regclass);
ALTER TABLE ONLY public.links ALTER COLUMN id SET DEFAULT nextval('public.links_id_seq'::regclass);
ALTER TABLE ONLY public.messages ALTER COLUMN id SET DEFAULT nextval('public.messages_id_seq'::regclass);
ALTER TABLE ONLY public.output_uploads ALTER COLUMN id SET DEFAULT nextval('public.output_uploads_id_seq'::regclass);
ALTER TABLE ONLY public.projects ALTER COLUMN id SET DEFAULT nextval('public.projects_id_seq'::regclass);
ALTER TABLE ONLY public.promotions ALTER COLUMN id SET DEFAULT nextval('public.promotions_id_seq'::regclass);
ALTER TABLE ONLY public.reports ALTER COLUMN id SET DEFAULT nextval('public.reports_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
ALTER TABLE ONLY public.samples ALTER COLUMN id SET DEFAULT nextval('public.samples_id_seq'::regclass);
ALTER TABLE ONLY public.scorer_versions ALTER COLUMN id SET DEFAULT nextval('public.scorer_versions_id_seq'::regclass);
ALTER TABLE ONLY public.scorers ALTER COLUMN id SET DEFAULT nextval('public.scorers_id_seq'::regclass);
ALTER TABLE ONLY public.signing_keys ALTER COLUMN id SET DEFAULT nextval('public.signing_keys_id_seq'::regclass);
ALTER TABLE ONLY public.suite_versions ALTER COLUMN id SET DEFAULT nextval('public.suite_versions_id_seq'::regclass);
ALTER TABLE ONLY public.suites ALTER COLUMN id SET DEFAULT nextval('public.suites_id_seq'::regclass);
ALTER TABLE ONLY public.target_versions ALTER COLUMN id SET DEFAULT nextval('public.target_versions_id_seq'::regclass);
ALTER TABLE ONLY public.tenants ALTER COLUMN id SET DEFAULT nextval('public.tenants_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
INSERT INTO dbos.application_versions VALUES ('8bf55ecf-9c0e-45fb-be77-541687c09cf3', '1', 1799338512597, 1799338512597, 'gatebook');
INSERT INTO dbos.dbos_migrations VALUES (142);
INSERT INTO dbos.operation_outputs VALUES ('0b756cdc47577b275212', 1, 'work', 'null', NULL, NULL, 1799338513766, 1799338514047, 'portable_json', 'gatebook', 1799338514051);
INSERT INTO dbos.operation_outputs VALUES ('52bb8bc1fdd94e051a48', 1, 'work', 'null', NULL, NULL, 1799338514163, 1799338514453, 'portable_json', 'gatebook', 1799338514454);
INSERT INTO dbos.operation_outputs VALUES ('74f35fc140e3b08cb01e', 1, 'work', 'null', NULL, NULL, 1799338514589, 1799338514773, 'portable_json', 'gatebook', 1799338514777);
INSERT INTO dbos.queues VALUES ('ac342bff-97e7-4316-97ac-45462c088380', 'jobs', NULL, 32, NULL, NULL, true, true, 0.05, 1799338512645, 1799338512631, 'gatebook', NULL, 24, NULL, NULL);
INSERT INTO dbos.workflow_input VALUES ('0b756cdc47577b275212', '{"namedArgs":{},"positionalArgs":["run","0b756cdc47577b275212"]}', 1799338513178);
INSERT INTO dbos.workflow_input VALUES ('52bb8bc1fdd94e051a48', '{"namedArgs":{},"positionalArgs":["run","52bb8bc1fdd94e051a48"]}', 1799338514111);
INSERT INTO dbos.workflow_input VALUES ('74f35fc140e3b08cb01e', '{"namedArgs":{},"positionalArgs":["run","74f35fc140e3b08cb01e"]}', 1799338514559);
INSERT INTO dbos.workflow_output VALUES ('0b756cdc47577b275212', 'null', NULL, 1799338514057);
INSERT INTO dbos.workflow_output VALUES ('52bb8bc1fdd94e051a48', 'null', NULL, 1799338514459);
INSERT INTO dbos.workflow_output VALUES ('74f35fc140e3b08cb01e', 'null', NULL, 1799338514778);
INSERT INTO dbos.workflow_status VALUES ('0b756cdc47577b275212', 'SUCCESS', 'job', NULL, NULL, NULL, NULL, NULL, NULL, '8dd8c943d05c8efea276', 1799338513176, 1799338514057, '1', NULL, NULL, NULL, 1, 'jobs', NULL, NULL, NULL, 1799338513743, NULL, 0, '1', NULL, NULL, NULL, 'portable_json', NULL, false, false, 1799338514057, 'null', NULL, NULL, false, 'gatebook', '501a6e0e-4735-4d50-8175-355ef8e31757', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('52bb8bc1fdd94e051a48', 'SUCCESS', 'job', NULL, NULL, NULL, NULL, NULL, NULL, '8dd8c943d05c8efea276', 1799338514111, 1799338514459, '1', NULL, NULL, NULL, 1, 'jobs', NULL, NULL, NULL, 1799338514148, NULL, 0, '1', NULL, NULL, NULL, 'portable_json', NULL, false, false, 1799338514459, 'null', NULL, NULL, false, 'gatebook', '9012af23-47f4-4480-8301-836633658ef4', NULL, NULL, NULL, NULL, NULL);
INSERT INTO dbos.workflow_status VALUES ('74f35fc140e3b08cb01e', 'SUCCESS', 'job', NULL, NULL, NULL, NULL, NULL, NULL, '8dd8c943d05c8efea276', 1799338514558, 1799338514778, '1', NULL, NULL, NULL, 1, 'jobs', NULL, NULL, NULL, 1799338514577, NULL, 0, '1', NULL, NULL, NULL, 'portable_json', NULL, false, false, 1799338514778, 'null', NULL, NULL, false, 'gatebook', '3d62ac9f-bd40-49f5-878c-64041747c0f7', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.actions VALUES (1, '68642ca44ba9c445712f', 1, '2027-01-07 16:15:13.109491', 1, 'activate_suite_version', 'activated', 1, 1, NULL, NULL, NULL, NULL, 'sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993', '', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', '[{"id":"f35bd4bf1263c290ded1","name":"developer"}]', 'standalone', '{"id":"e4a762824f7c841f686c","name":"officer"}', '2027-01-07 16:15:13.13527', NULL);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.answers VALUES (1, 1, 1, 1, '{"text":"one","finish_reason":"stop","tokens":10,"latency_ms":3.3}');
INSERT INTO public.answers VALUES (1, 2, 1, 1, '{"text":"two","finish_reason":"stop","tokens":10,"latency_ms":9.32}');
INSERT INTO public.answers VALUES (1, 3, 1, 1, '{"text":"three","finish_reason":"stop","tokens":10,"latency_ms":9.3}');
INSERT INTO public.answers VALUES (1, 4, 1, 1, '{"text":"four","finish_reason":"stop","tokens":10,"latency_ms":9.21}');
INSERT INTO public.answers VALUES (1, 1, 1, 2, '{"text":"one","finish_reason":"stop","tokens":10,"latency_ms":132.48}');
INSERT INTO public.answers VALUES (1, 2, 1, 2, '{"text":"two","finish_reason":"stop","tokens":10,"latency_ms":144.85}');
INSERT INTO public.answers VALUES (1, 3, 1, 2, '{"text":"three","finish_reason":"stop","tokens":10,"latency_ms":144.91}');
INSERT INTO public.answers VALUES (1, 4, 1, 2, '{"text":"four","finish_reason":"stop","tokens":10,"latency_ms":144.82}');
INSERT INTO public.answers VALUES (1, 1, 1, 3, '{"text":"one","finish_reason":"stop","tokens":10,"latency_ms":14.09}');
INSERT INTO public.answers VALUES (1, 2, 1, 3, '{"text":"two","finish_reason":"stop","tokens":10,"latency_ms":13.9}');
INSERT INTO public.answers VALUES (1, 3, 1, 3, '{"text":"three","finish_reason":"stop","tokens":10,"latency_ms":6.96}');
INSERT INTO public.answers VALUES (1, 4, 1, 3, '{"text":"four","finish_reason":"stop","tokens":10,"latency_ms":6.78}');
INSERT INTO public.api_keys VALUES (1, 'fb9b73a1cdcaabd916c8', 1, '2027-01-07 16:15:14.935594', 1, 1, 'test', '["write"]', '9aa41b857b9a973ad32781120837c9fde3504481fca4308fa24ca7dd2e54e8ae', 'gb_zLWz', NULL, NULL);
INSERT INTO public.audit_events VALUES (1, 1, '2027-01-07T16:15:12.816351Z', '{"id":"system","name":"Operator"}', 'project.created', 'project:4cdaf10c24d96f8d2057', '{"name":"default"}', 'sha256:f340502f39b46119785467665bac7ce89d51b9270ed01ee935c3f33dcb470be2');
INSERT INTO public.audit_events VALUES (1, 2, '2027-01-07T16:15:12.862013Z', '{"id":"system","name":"Operator"}', 'member.added', 'member:f35bd4bf1263c290ded1', '{"name":"developer","roles":["developer"]}', 'sha256:5d4f1f14f5873a11f89fee3a581e2b3ef596fa36608d9de8df45f2182cc48d55');
INSERT INTO public.audit_events VALUES (1, 3, '2027-01-07T16:15:12.867453Z', '{"id":"system","name":"Operator"}', 'member.link_issued', 'member:f35bd4bf1263c290ded1', '{}', 'sha256:3f28fb85b0ec70c58c1d44cf2accc9e2acaab841d23eedd4387bcb627c8aa418');
INSERT INTO public.audit_events VALUES (1, 4, '2027-01-07T16:15:12.877644Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'member.signed_in', 'member:f35bd4bf1263c290ded1', '{}', 'sha256:cd5f6e963bd46f37560a25394dff70992e3249abc1721eca237c4efeb919d579');
INSERT INTO public.audit_events VALUES (1, 5, '2027-01-07T16:15:12.890339Z', '{"id":"system","name":"Operator"}', 'member.added', 'member:6f93972165a1ec70a7cd', '{"name":"admin","roles":["tenant_admin"]}', 'sha256:25f1ede25176da6667f177ce9f4011ef2db98f46942f18610cb8ae02e7ada8fe');
INSERT INTO public.audit_events VALUES (1, 6, '2027-01-07T16:15:12.892483Z', '{"id":"system","name":"Operator"}', 'member.link_issued', 'member:6f93972165a1ec70a7cd', '{}', 'sha256:0edd5f641146c62f65a3c99793d16d00922d120ccf26299ee78a9b1c28021e69');
INSERT INTO public.audit_events VALUES (1, 7, '2027-01-07T16:15:12.897914Z', '{"id":"6f93972165a1ec70a7cd","name":"admin"}', 'member.signed_in', 'member:6f93972165a1ec70a7cd', '{}', 'sha256:030a0cc1c689bab47719616797bc7c3654ace77c46cde6c80874814b59a04321');
INSERT INTO public.audit_events VALUES (1, 8, '2027-01-07T16:15:12.917297Z', '{"id":"6f93972165a1ec70a7cd","name":"admin"}', 'link.created', 'link:7f6877459c0dd15416bd', '{"kind":"peer","name":"peer","url":"http://127.0.0.1:35327/0/v1","project":"default"}', 'sha256:2fe9b4be15b68ab1bf6d40df0128c7c4cd4c848631d4430e4a945829d4daa2ac');
INSERT INTO public.audit_events VALUES (1, 9, '2027-01-07T16:15:12.937643Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'connection.created', 'connection:fe5575a870e281d392d4', '{"name":"2085a796","kind":"openai","url":"http://127.0.0.1:35327/1/v1"}', 'sha256:61084c32f7eb9b5f5b1c7e620d3d38b988d023b0c073bc3dbd5e076e4ca88f7e');
INSERT INTO public.audit_events VALUES (1, 10, '2027-01-07T16:15:12.950243Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'target.connected', 'target:22749cb35e9b235f8c5c', '{"target":"agent:helper@1","kind":"openai","digest":"sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f"}', 'sha256:2c86ae503c773dd0240a3fe6f77014d4198544fb8155397fb172de5f50d9c74a');
INSERT INTO public.audit_events VALUES (1, 11, '2027-01-07T16:15:12.967579Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'dataset.created', 'dataset:36f20199d79b8728c9c0', '{"ref":"data-7cf402e8"}', 'sha256:a8b578b29d4f698cfdf4db1519c1c8b527941455a4e8a24205c5a2d13e42cf9b');
INSERT INTO public.audit_events VALUES (1, 12, '2027-01-07T16:15:12.987143Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'dataset.drafted', 'dataset:36f20199d79b8728c9c0', '{"ref":"data-7cf402e8","version":1,"examples":4}', 'sha256:3782da6ce65a9dc70d5c3ba69891d5a17267a2931ab094429b625ee5de45d3f1');
INSERT INTO public.audit_events VALUES (1, 13, '2027-01-07T16:15:12.998909Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'dataset.frozen', 'dataset:36f20199d79b8728c9c0', '{"ref":"data-7cf402e8","version":1,"digest":"sha256:c9e5c8f6e08cca2a13cd7a407316a14baa12ddcaa7d8ddfa1c678b8bae0184d1","leaks":0}', 'sha256:746404623e5a3c1326ab555df82043cec820b500a99d6d66ff51d7bab8bab656');
INSERT INTO public.audit_events VALUES (1, 14, '2027-01-07T16:15:13.016004Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'suite.created', 'suite:442854d025455e45899d', '{"name":"6b59cceb","target":"agent:helper@1"}', 'sha256:13b0baf338fd097f5821b9b68f533763e26a26380caaeba8df56e0b3f146b7ea');
INSERT INTO public.audit_events VALUES (1, 15, '2027-01-07T16:15:13.022072Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'suite.drafted', 'suite:442854d025455e45899d', '{"name":"6b59cceb","version":1}', 'sha256:4a21b5ea734a68678cfb199dcf63944e18b8b55130d02174b881bbbb9d6c04de');
INSERT INTO public.audit_events VALUES (1, 16, '2027-01-07T16:15:13.043104Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'suite.draft_saved', 'suite:442854d025455e45899d', '{"name":"6b59cceb","version":1}', 'sha256:bdcc96240e2a60f421148474e043394f8ea03ad86e7e131314fc5ad64cd2ae78');
INSERT INTO public.audit_events VALUES (1, 17, '2027-01-07T16:15:13.069078Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'suite.frozen', 'suite:442854d025455e45899d', '{"name":"6b59cceb","version":1,"digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993"}', 'sha256:20d1da2326063aa46fdc763d0bd614655a16a50495bd00f0c838403dddd22679');
INSERT INTO public.audit_events VALUES (1, 18, '2027-01-07T16:15:13.075553Z', '{"id":"system","name":"Operator"}', 'member.added', 'member:e4a762824f7c841f686c', '{"name":"officer","roles":["ai_governance_officer"]}', 'sha256:bf40a59c772c48c24a4202ec3015e8406e5023b2a34b672ade9106f091d4eded');
INSERT INTO public.audit_events VALUES (1, 19, '2027-01-07T16:15:13.077619Z', '{"id":"system","name":"Operator"}', 'member.link_issued', 'member:e4a762824f7c841f686c', '{}', 'sha256:d368f2f5dfb5f999bb7f752ec97f0dcec52ee94917804ae1e3358d5d2287ffb1');
INSERT INTO public.audit_events VALUES (1, 20, '2027-01-07T16:15:13.083010Z', '{"id":"e4a762824f7c841f686c","name":"officer"}', 'member.signed_in', 'member:e4a762824f7c841f686c', '{}', 'sha256:29aafc8d5221de47bf2aab2f41f120f66947838ff9de0d5efaceac65ea125fe3');
INSERT INTO public.audit_events VALUES (1, 21, '2027-01-07T16:15:13.111760Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'action.requested', 'action:68642ca44ba9c445712f', '{"kind":"activate_suite_version","digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993","reason":"","suite_id":"442854d025455e45899d","suite":"6b59cceb","target":"agent:helper","version":1}', 'sha256:c91860a0acaac40379a0052724f501c349bf8b220666be42fb5f43adae5678b4');
INSERT INTO public.audit_events VALUES (1, 22, '2027-01-07T16:15:13.137065Z', '{"id":"e4a762824f7c841f686c","name":"officer"}', 'action.activated', 'action:68642ca44ba9c445712f', '{"kind":"activate_suite_version","digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993","comment":null}', 'sha256:5a7f638e560f443123829db97bcb5460df7f6a29b001947d421bddb3adf76def');
INSERT INTO public.audit_events VALUES (1, 23, '2027-01-07T16:15:13.146198Z', '{"id":"e4a762824f7c841f686c","name":"officer"}', 'suite.activated', 'suite:442854d025455e45899d', '{"name":"6b59cceb","version":1,"digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993","previous_version":null,"previous_digest":null}', 'sha256:b1e04b20e2007d9258d730b1cfccc897ffb9306dd17ead55e6772a1259612abe');
INSERT INTO public.audit_events VALUES (1, 24, '2027-01-07T16:15:13.167940Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'run.started', 'run:0b756cdc47577b275212', '{"suite":"6b59cceb","version":1,"target":"agent:helper@1","kind":"run"}', 'sha256:05168d9e8c1c2d5935d82bc1602556c65168e4f9d68cb1a91f2ac3f0f6e74e1b');
INSERT INTO public.audit_events VALUES (1, 25, '2027-01-07T16:15:14.030193Z', '{"id":"system","name":"Gatebook"}', 'run.finished', 'run:0b756cdc47577b275212', '{"status":"passed","gating":true,"report":"629b3156e504d26b09a2"}', 'sha256:0d4ed8107fc8e325be63f19a5f7d097a3401448d9249223e76d7aea756785db9');
INSERT INTO public.audit_events VALUES (1, 26, '2027-01-07T16:15:14.110163Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'run.started', 'run:52bb8bc1fdd94e051a48', '{"suite":"6b59cceb","version":1,"target":"agent:helper@1","kind":"run"}', 'sha256:494c1de1dbc79db1b93396e26e1169db14c3876052f0adb37ba28500d494fe63');
INSERT INTO public.audit_events VALUES (1, 27, '2027-01-07T16:15:14.115601Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'promotion.started', 'promotion:fc061571dc85b1319c11', '{"target":"agent:helper@1","dry_run":false,"rollback":false,"reason":""}', 'sha256:d6378c9dd6dc22c272722a4071a089f5ba9ff0ec7481fdcc3af967bc52707820');
INSERT INTO public.audit_events VALUES (1, 28, '2027-01-07T16:15:14.443439Z', '{"id":"system","name":"Gatebook"}', 'run.finished', 'run:52bb8bc1fdd94e051a48', '{"status":"passed","gating":true,"report":"a4fb27cec1a4bcf23422"}', 'sha256:588282f98aea3fe19a682338b0cb59533e55667bf5c3bf00987464913d7c76c9');
INSERT INTO public.audit_events VALUES (1, 29, '2027-01-07T16:15:14.534289Z', '{"id":"system","name":"Gatebook"}', 'promotion.decided', 'promotion:fc061571dc85b1319c11', '{"target":"agent:helper@1","status":"promoted","decision":"allowed"}', 'sha256:117b63a9cf2d8ee5d24fcf08a2a7643e6e0404bb615926787360e6f5c4220f60');
INSERT INTO public.audit_events VALUES (1, 30, '2027-01-07T16:15:14.554830Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'run.started', 'run:74f35fc140e3b08cb01e', '{"suite":"6b59cceb","version":1,"target":"agent:helper@1","kind":"run"}', 'sha256:6a17e174643ae7ae4a053be736c70032974078b8f61fb96c8876092f970d9dce');
INSERT INTO public.audit_events VALUES (1, 32, '2027-01-07T16:15:14.911068Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'experiment.created', 'experiment:24643d970450a9fc6f38', '{"targets":["agent:helper@1","agent:helper@1"]}', 'sha256:d754ae5f6f9cad93abd6242f883f4d81cfa5d131356dc934a1144e6fb7fa6702');
INSERT INTO public.audit_events VALUES (1, 33, '2027-01-07T16:15:14.937659Z', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 'api_key.created', 'api_key:fb9b73a1cdcaabd916c8', '{"name":"test","scopes":["write"],"project":"default"}', 'sha256:eb97830f69d99681de4a4ad8e4acfd8d33b7a5b2567850d1d6cd389887547c9b');
INSERT INTO public.audit_events VALUES (1, 31, '2027-01-07T16:15:14.748890Z', '{"id":"system","name":"Gatebook"}', 'run.finished', 'run:74f35fc140e3b08cb01e', '{"status":"passed","gating":true,"report":"8733844c4c3cb45e3225"}', 'sha256:3037a7c482ad2231ed1ef944de8d0c9e8a596fabec80488fd2b37c71cbbb3279');
INSERT INTO public.bound_address VALUES (1, '127.0.0.1', 42203);
INSERT INTO public.cases VALUES (1, 2, 0, '01');
INSERT INTO public.cases VALUES (1, 2, 1, '01');
INSERT INTO public.cases VALUES (1, 2, 2, '01');
INSERT INTO public.cases VALUES (1, 2, 3, '01');
INSERT INTO public.cases VALUES (2, 2, 0, '01');
INSERT INTO public.cases VALUES (2, 2, 1, '01');
INSERT INTO public.cases VALUES (2, 2, 2, '01');
INSERT INTO public.cases VALUES (2, 2, 3, '01');
INSERT INTO public.cases VALUES (3, 2, 0, '01');
INSERT INTO public.cases VALUES (3, 2, 1, '01');
INSERT INTO public.cases VALUES (3, 2, 2, '01');
INSERT INTO public.cases VALUES (3, 2, 3, '01');
INSERT INTO public.connections VALUES (1, 'fe5575a870e281d392d4', 1, '2027-01-07 16:15:12.936166', '2085a796', '2085a796', 'openai', 'http://127.0.0.1:35327/1/v1', NULL, NULL, 60000, 8, NULL);
INSERT INTO public.dataset_rows VALUES (1, 1, 1, NULL);
INSERT INTO public.dataset_rows VALUES (1, 2, 2, NULL);
INSERT INTO public.dataset_rows VALUES (1, 3, 3, NULL);
INSERT INTO public.dataset_rows VALUES (1, 4, 4, NULL);
INSERT INTO public.dataset_versions VALUES (1, 1, 1, 'frozen', 'sha256:c9e5c8f6e08cca2a13cd7a407316a14baa12ddcaa7d8ddfa1c678b8bae0184d1', 4, 0, 0, '[{"id":"f35bd4bf1263c290ded1","name":"developer"}]', '2027-01-07 16:15:12.979833');
INSERT INTO public.datasets VALUES (1, '36f20199d79b8728c9c0', 1, '2027-01-07 16:15:12.965969', 'data-7cf402e8', 'data-7cf402e8', '', true);
INSERT INTO public.examples VALUES (1, 1, '\x7bfb4fa52725d7ae35105cbacf60bfe68cb47b61a3775d6e5c1627b455d52b18', '{"expected":"one","input":"say one"}', NULL);
INSERT INTO public.examples VALUES (2, 1, '\xfbaed956928e017561841d61ef2ae853c16f46dc58ad611d25bbc22617e14b15', '{"expected":"two","input":"say two"}', NULL);
INSERT INTO public.examples VALUES (3, 1, '\x716e2cc42e5d54489ae894ccbdb2676d5d9f64044cec5f62631fee78fbee2b12', '{"expected":"three","input":"say three"}', NULL);
INSERT INTO public.examples VALUES (4, 1, '\x1f059908669ab9df2d14aded6ce0150e0b8de7e3c4e68f8c33f971918d390075', '{"expected":"four","input":"say four"}', NULL);
INSERT INTO public.experiments VALUES (1, '24643d970450a9fc6f38', 1, '2027-01-07 16:15:14.903939', 1, '["0b756cdc47577b275212","74f35fc140e3b08cb01e"]', '["agent:helper@1","agent:helper@1"]', '{"id":"f35bd4bf1263c290ded1","name":"developer"}');
INSERT INTO public.links VALUES (1, '7f6877459c0dd15416bd', 1, '2027-01-07 16:15:12.915566', 1, 'peer', 'peer', 'http://127.0.0.1:35327/0/v1', 'gAAAAABrP7oQejMIemJBsEOF4MIIUHfTN8hlIFnDReHIFMLTxj42VKjNB8Jq8xR-Zumc_oEEin5qesfkMcvDmIZe5XSUTwjZGp0WWs_zleVXhMm8HY9BptJoRnXUv_er-SAj8zzFkUTrqTsR8CU1wGJGvik4r9M2KA==', '2027-01-07 16:15:14.810685');
INSERT INTO public.messages VALUES (1, '6f3638b39164dac4b2e5', 1, '2027-01-07 16:15:13.151246', 1, 'suite.activated', '{"type":"suite.activated","timestamp":"2027-01-07T16:15:13.150289Z","link_id":"7f6877459c0dd15416bd","data":{"id":"442854d025455e45899d","name":"6b59cceb","target":{"type":"agent","ref":"helper","version":"1"},"kind":"quality","case_count":4,"gate":{"blocking":true},"active_version":1,"last_run_status":null,"digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993","required_checks":["correct"],"modes":["offline","release_gate"],"previous_version":null,"previous_digest":null,"approved_by":{"id":"e4a762824f7c841f686c","name":"officer"}}}', 1, NULL, NULL);
INSERT INTO public.messages VALUES (2, '5550c18a190f2496f1a1', 1, '2027-01-07 16:15:14.043296', 1, 'run.finished', '{"type":"run.finished","timestamp":"2027-01-07T16:15:14.042253Z","link_id":"7f6877459c0dd15416bd","data":{"id":"0b756cdc47577b275212","suite_id":"442854d025455e45899d","suite":"6b59cceb","version":1,"target":"agent:helper@1","baseline":null,"kind":"run","mode":"offline","status":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","gating":true,"progress":{"done":4,"total":4},"tokens":40,"report_id":"629b3156e504d26b09a2","created_by":{"id":"f35bd4bf1263c290ded1","name":"developer"},"created_at":"2027-01-07T16:15:13.164432Z","finished_at":"2027-01-07T16:15:13.996460Z"}}', 1, NULL, NULL);
INSERT INTO public.messages VALUES (3, '75e1ea4e87bce50907e3', 1, '2027-01-07 16:15:14.451683', 1, 'run.finished', '{"type":"run.finished","timestamp":"2027-01-07T16:15:14.451391Z","link_id":"7f6877459c0dd15416bd","data":{"id":"52bb8bc1fdd94e051a48","suite_id":"442854d025455e45899d","suite":"6b59cceb","version":1,"target":"agent:helper@1","baseline":null,"kind":"run","mode":"release_gate","status":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","gating":true,"progress":{"done":4,"total":4},"tokens":40,"report_id":"a4fb27cec1a4bcf23422","created_by":{"id":"f35bd4bf1263c290ded1","name":"developer"},"created_at":"2027-01-07T16:15:14.108102Z","finished_at":"2027-01-07T16:15:14.425024Z"}}', 1, NULL, NULL);
INSERT INTO public.messages VALUES (4, '0d5629cead14d3655dca', 1, '2027-01-07 16:15:14.54084', 1, 'promotion.decided', '{"type":"promotion.decided","timestamp":"2027-01-07T16:15:14.540588Z","link_id":"7f6877459c0dd15416bd","data":{"id":"fc061571dc85b1319c11","target":"agent:helper@1","status":"promoted","dry_run":false,"rollback":false,"reason":"","gate":{"target":"agent:helper@1","decision":"allowed","allowed":true,"reason":"Passed 6b59cceb.","suites":[{"suite_id":"442854d025455e45899d","name":"6b59cceb","blocking":true,"counts":true,"state":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","fix":null,"version":1,"run_id":"52bb8bc1fdd94e051a48","report_id":"a4fb27cec1a4bcf23422","attempts":2}],"override":null},"created_by":{"id":"f35bd4bf1263c290ded1","name":"developer"},"created_at":"2027-01-07T16:15:14.113431Z","decided_at":"2027-01-07T16:15:14.531432Z"}}', 1, NULL, NULL);
INSERT INTO public.messages VALUES (5, 'ec4e6e80934c165f1fbd', 1, '2027-01-07 16:15:14.764491', 1, 'run.finished', '{"type":"run.finished","timestamp":"2027-01-07T16:15:14.764192Z","link_id":"7f6877459c0dd15416bd","data":{"id":"74f35fc140e3b08cb01e","suite_id":"442854d025455e45899d","suite":"6b59cceb","version":1,"target":"agent:helper@1","baseline":null,"kind":"run","mode":"offline","status":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","gating":true,"progress":{"done":4,"total":4},"tokens":40,"report_id":"8733844c4c3cb45e3225","created_by":{"id":"f35bd4bf1263c290ded1","name":"developer"},"created_at":"2027-01-07T16:15:14.552942Z","finished_at":"2027-01-07T16:15:14.732176Z"}}', 1, NULL, NULL);
INSERT INTO public.pins VALUES (1, 'scorers', 'exact_match', 1, 1);
INSERT INTO public.pins VALUES (1, 'datasets', 'data-7cf402e8', 1, 1);
INSERT INTO public.projects VALUES (1, '4cdaf10c24d96f8d2057', 1, '2027-01-07 16:15:12.813804', 'default', 'default');
INSERT INTO public.promotions VALUES (1, 'fc061571dc85b1319c11', 1, '2027-01-07 16:15:14.113431', 'agent:helper@1', 'agent:helper', false, false, '', 'promoted', '["52bb8bc1fdd94e051a48"]', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', '2027-01-07 16:15:14.531432', '{"target":"agent:helper@1","decision":"allowed","allowed":true,"reason":"Passed 6b59cceb.","suites":[{"suite_id":"442854d025455e45899d","name":"6b59cceb","blocking":true,"counts":true,"state":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","fix":null,"version":1,"run_id":"52bb8bc1fdd94e051a48","report_id":"a4fb27cec1a4bcf23422","attempts":2}],"override":null}');
INSERT INTO public.reports VALUES (1, '629b3156e504d26b09a2', 1, '2027-01-07 16:15:14.019628', 1, '2027-01-14 16:15:13.161981', NULL, '{"run_id":"0b756cdc47577b275212","verdict":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","gating":true,"mode":"offline","seed":"27db599e342b862f","attempt":1,"method":{"rule":"absolute","alpha":0.05,"correction":"none","look":1,"looks":1,"examples_used":4,"examples":4,"stopped_by":"met","decisive_check":"correct","decisive_slice":null,"would_settle":null},"approval":{"action_id":"68642ca44ba9c445712f","by":{"id":"e4a762824f7c841f686c","name":"officer"},"at":"2027-01-07T16:15:13.135270Z"},"suite":{"id":"442854d025455e45899d","name":"6b59cceb","version":1,"digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993"},"target":{"name":"agent:helper@1","kind":"openai","digest":"sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f","supplied_by":[],"commit":null},"baseline":null,"checks":[{"check_key":"correct","scorer":"exact_match@1","available":4,"decided_by_slice":null,"required":true,"verdict":"pass","reason":"Has a pass rate of 100% and needs at least 80%.","evidence":"met","aggregation":"pass_rate","value":1.0,"interval":[0.5965213747972952,1.0],"level":0.9,"median":null,"percentile_95":null,"failing":null,"comparator":"gte","threshold":0.8,"range":[0.0,1.0],"unit":"%","expected":4,"scored":4,"errored":0,"better":null,"worse":null,"comparison":null,"slices":[]}],"started_by":{"id":"f35bd4bf1263c290ded1","name":"developer"},"started_at":"2027-01-07T16:15:13.161981Z","finished_at":"2027-01-07T16:15:13.996460Z","expires_at":"2027-01-14T16:15:13.161981Z"}');
INSERT INTO public.reports VALUES (2, 'a4fb27cec1a4bcf23422', 1, '2027-01-07 16:15:14.435655', 2, '2027-01-14 16:15:14.107397', NULL, '{"run_id":"52bb8bc1fdd94e051a48","verdict":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","gating":true,"mode":"release_gate","seed":"321adb052207e1b4","attempt":2,"method":{"rule":"absolute","alpha":0.05,"correction":"none","look":1,"looks":1,"examples_used":4,"examples":4,"stopped_by":"met","decisive_check":"correct","decisive_slice":null,"would_settle":null},"approval":{"action_id":"68642ca44ba9c445712f","by":{"id":"e4a762824f7c841f686c","name":"officer"},"at":"2027-01-07T16:15:13.135270Z"},"suite":{"id":"442854d025455e45899d","name":"6b59cceb","version":1,"digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993"},"target":{"name":"agent:helper@1","kind":"openai","digest":"sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f","supplied_by":[],"commit":null},"baseline":null,"checks":[{"check_key":"correct","scorer":"exact_match@1","available":4,"decided_by_slice":null,"required":true,"verdict":"pass","reason":"Has a pass rate of 100% and needs at least 80%.","evidence":"met","aggregation":"pass_rate","value":1.0,"interval":[0.5965213747972952,1.0],"level":0.9,"median":null,"percentile_95":null,"failing":null,"comparator":"gte","threshold":0.8,"range":[0.0,1.0],"unit":"%","expected":4,"scored":4,"errored":0,"better":0,"worse":0,"comparison":null,"slices":[]}],"started_by":{"id":"f35bd4bf1263c290ded1","name":"developer"},"started_at":"2027-01-07T16:15:14.107397Z","finished_at":"2027-01-07T16:15:14.425024Z","expires_at":"2027-01-14T16:15:14.107397Z"}');
INSERT INTO public.reports VALUES (3, '8733844c4c3cb45e3225', 1, '2027-01-07 16:15:14.747553', 3, '2027-01-14 16:15:14.552269', NULL, '{"run_id":"74f35fc140e3b08cb01e","verdict":"passed","reason":"correct has a pass rate of 100% and needs at least 80%.","gating":true,"mode":"offline","seed":"a415da0e6a5ae38e","attempt":3,"method":{"rule":"absolute","alpha":0.05,"correction":"none","look":1,"looks":1,"examples_used":4,"examples":4,"stopped_by":"met","decisive_check":"correct","decisive_slice":null,"would_settle":null},"approval":{"action_id":"68642ca44ba9c445712f","by":{"id":"e4a762824f7c841f686c","name":"officer"},"at":"2027-01-07T16:15:13.135270Z"},"suite":{"id":"442854d025455e45899d","name":"6b59cceb","version":1,"digest":"sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993"},"target":{"name":"agent:helper@1","kind":"openai","digest":"sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f","supplied_by":[],"commit":null},"baseline":null,"checks":[{"check_key":"correct","scorer":"exact_match@1","available":4,"decided_by_slice":null,"required":true,"verdict":"pass","reason":"Has a pass rate of 100% and needs at least 80%.","evidence":"met","aggregation":"pass_rate","value":1.0,"interval":[0.5965213747972952,1.0],"level":0.9,"median":null,"percentile_95":null,"failing":null,"comparator":"gte","threshold":0.8,"range":[0.0,1.0],"unit":"%","expected":4,"scored":4,"errored":0,"better":0,"worse":0,"comparison":null,"slices":[]}],"started_by":{"id":"f35bd4bf1263c290ded1","name":"developer"},"started_at":"2027-01-07T16:15:14.552269Z","finished_at":"2027-01-07T16:15:14.732176Z","expires_at":"2027-01-14T16:15:14.552269Z"}');
INSERT INTO public.results VALUES (1, 1, 0, 1, 1, 1, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (1, 1, 1, 1, 2, 1, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (1, 1, 2, 1, 3, 1, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (1, 1, 3, 1, 4, 1, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (2, 1, 0, 1, 1, 2, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (2, 1, 1, 1, 2, 2, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (2, 1, 2, 1, 3, 2, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (2, 1, 3, 1, 4, 2, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (3, 1, 0, 1, 1, 3, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (3, 1, 1, 1, 2, 3, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (3, 1, 2, 1, 3, 3, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.results VALUES (3, 1, 3, 1, 4, 3, NULL, '[[[0],true,1.0,"Equals the expected answer.",null,null]]');
INSERT INTO public.runs VALUES (1, '0b756cdc47577b275212', 1, '2027-01-07 16:15:13.164432', 1, 1, 1, 'sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f', NULL, NULL, 'run', NULL, NULL, 'offline', NULL, NULL, '27db599e342b862f', NULL, '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 1, true, '2027-01-07 16:15:13.161981', '2027-01-07 17:15:13.162145', 'passed', 'correct has a pass rate of 100% and needs at least 80%.', '', '2027-01-07 16:15:13.99646', 1, 4, 4, 40, '{"failed":[0,0],"errored":[0,0],"check:correct":[1,4],"failed:correct":[0,0],"errored:correct":[0,0],"cut_off":[0,0],"passed":[1,4],"all":[null,4]}', '{"correct":{"value":1.0,"interval":[0.5965213747972952,1.0],"threshold":0.8,"unit":"%","verdict":"pass"}}');
INSERT INTO public.runs VALUES (2, '52bb8bc1fdd94e051a48', 1, '2027-01-07 16:15:14.108102', 1, 1, 1, 'sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f', NULL, NULL, 'run', NULL, 1, 'release_gate', NULL, NULL, '321adb052207e1b4', NULL, '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 1, true, '2027-01-07 16:15:14.107397', '2027-01-07 17:15:14.107496', 'passed', 'correct has a pass rate of 100% and needs at least 80%.', '', '2027-01-07 16:15:14.425024', 1, 4, 4, 40, '{"failed":[0,0],"errored":[0,0],"check:correct":[1,4],"failed:correct":[0,0],"errored:correct":[0,0],"worse":[0,0],"worse:correct":[0,0],"better":[0,0],"better:correct":[0,0],"cut_off":[0,0],"passed":[1,4],"all":[null,4]}', '{"correct":{"value":1.0,"interval":[0.5965213747972952,1.0],"threshold":0.8,"unit":"%","verdict":"pass"}}');
INSERT INTO public.runs VALUES (3, '74f35fc140e3b08cb01e', 1, '2027-01-07 16:15:14.552942', 1, 1, 1, 'sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f', NULL, NULL, 'run', NULL, 2, 'offline', NULL, NULL, 'a415da0e6a5ae38e', NULL, '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 1, true, '2027-01-07 16:15:14.552269', '2027-01-07 17:15:14.552384', 'passed', 'correct has a pass rate of 100% and needs at least 80%.', '', '2027-01-07 16:15:14.732176', 1, 4, 4, 40, '{"failed":[0,0],"errored":[0,0],"check:correct":[1,4],"failed:correct":[0,0],"errored:correct":[0,0],"worse":[0,0],"worse:correct":[0,0],"better":[0,0],"better:correct":[0,0],"cut_off":[0,0],"passed":[1,4],"all":[null,4]}', '{"correct":{"value":1.0,"interval":[0.5965213747972952,1.0],"threshold":0.8,"unit":"%","verdict":"pass"}}');
INSERT INTO public.scorer_versions VALUES (1, 1, 1, 'exact_match', 1, '{"ignore_case":false}', 'sha256:e7b4056695315b0fdb077c7b86115a4209325560eff82c27a392484b9f99e5a0', NULL, '2027-01-07 16:15:12.828887');
INSERT INTO public.scorer_versions VALUES (2, 2, 1, 'contains', 1, '{"case_sensitive":false,"whole_words":false}', 'sha256:22a06767a49ead7ea2b037c4b551328c1b192dcfc5c5ac20e9a702d3366f345c', NULL, '2027-01-07 16:15:12.834205');
INSERT INTO public.scorer_versions VALUES (3, 3, 1, 'not_contains', 1, '{"case_sensitive":false}', 'sha256:95d2059c676b3fdd97c6e11888cf09a65b9bb497f64e1496ba3a2b48c03357cf', NULL, '2027-01-07 16:15:12.838447');
INSERT INTO public.scorer_versions VALUES (4, 4, 1, 'json_valid', 1, '{}', 'sha256:bf344169931e6aabef7b60088061a6bb18baed8e531ab120a8ba1fd5d38b1288', NULL, '2027-01-07 16:15:12.843503');
INSERT INTO public.scorer_versions VALUES (5, 5, 1, 'faithfulness', 1, '{"pass_at":0.7}', 'sha256:26fc287c5574b46a522bdd4ac7387199f4aecf109bd8fccd98786dbf8d44fede', NULL, '2027-01-07 16:15:12.848744');
INSERT INTO public.scorer_versions VALUES (6, 6, 1, 'latency', 1, '{"pass_at":5000}', 'sha256:fbc6e608fafbee5a5499a448a4017a1d801793e5826af76f44263d25dc0b1a1c', NULL, '2027-01-07 16:15:12.852791');
INSERT INTO public.scorer_versions VALUES (7, 7, 1, 'refusal', 1, '{}', 'sha256:aa05bbd78ad7d5329350e3bbce50474e63ddb1de37a2ae6f64e83de59f582a3f', NULL, '2027-01-07 16:15:12.856774');
INSERT INTO public.scorers VALUES (1, '0a2ef7adb0babb7cd014', 1, '2027-01-07 16:15:12.824134', 'exact_match', 'exact_match', true, 1);
INSERT INTO public.scorers VALUES (2, '105f99360ac54377838b', 1, '2027-01-07 16:15:12.832565', 'contains', 'contains', true, 1);
INSERT INTO public.scorers VALUES (3, '9eca9546cf6c9e9c01e1', 1, '2027-01-07 16:15:12.836969', 'not_contains', 'not_contains', true, 1);
INSERT INTO public.scorers VALUES (4, '052cd9b7e943eb21c6ff', 1, '2027-01-07 16:15:12.842085', 'json_valid', 'json_valid', true, 1);
INSERT INTO public.scorers VALUES (5, '7e1026cfd081c3138dbb', 1, '2027-01-07 16:15:12.846209', 'faithfulness', 'faithfulness', true, 1);
INSERT INTO public.scorers VALUES (6, '5422dc8ebb59e3c4cf3d', 1, '2027-01-07 16:15:12.851205', 'latency', 'latency', true, 1);
INSERT INTO public.scorers VALUES (7, '8c8f714284aef6a6e00a', 1, '2027-01-07 16:15:12.855445', 'refusal', 'refusal', true, 1);
INSERT INTO public.sessions VALUES ('d3702e71ddfbd21f1646062dc42c8c904a881c3772ec172dd827e7821f5898ea', 1, '2027-01-08 04:15:12.878701');
INSERT INTO public.sessions VALUES ('d67f27ea4d7821953e41c9e54a88bb4ce4658a1a30715c0370e740abfa84019b', 2, '2027-01-08 04:15:12.898537');
INSERT INTO public.sessions VALUES ('868cdbd3c6de63afce150b4b32eed5d18ae7c5c89a23f9dbba7d5959f7b1f91d', 3, '2027-01-08 04:15:13.083629');
INSERT INTO public.suite_versions VALUES (1, 1, 1, 'active', 'sha256:f26df06f5d087cee0d74fcb802f251ddb4a043ee394e6fef762c278c64b9d993', '9d69475ff8cf76122396', '[{"id":"f35bd4bf1263c290ded1","name":"developer"}]', '2027-01-07 16:15:13.020586', true, false, 4, 4, '{"scorers":{"exact_match@1":{"ref":"exact_match","version":1,"digest":"sha256:e7b4056695315b0fdb077c7b86115a4209325560eff82c27a392484b9f99e5a0","kind":"exact_match","direction":"higher"}},"datasets":{"data-7cf402e8@1":{"ref":"data-7cf402e8","version":1,"digest":"sha256:c9e5c8f6e08cca2a13cd7a407316a14baa12ddcaa7d8ddfa1c678b8bae0184d1"}}}', '{"checks":[{"required":true,"aggregation":"pass_rate","comparator":"gte","threshold":0.8,"min_samples":1,"check_key":"correct","scorer_ref":"exact_match","scorer_version":1,"dataset_ref":"data-7cf402e8","dataset_version":1,"split":null,"slice_ref":null,"min_coverage":1.0,"case_limit":2000,"margin":null,"slices":[]}],"decision":{"rule":"absolute","margin":null,"alpha":0.05,"correction":"none","sequential_plan":"none","looks":null},"modes":["offline","release_gate"],"blocking":true,"validity_hours":168,"repeat_count":1,"timeout_ms":3600000,"budget_tokens":null,"simulated_user":null}');
INSERT INTO public.suites VALUES (1, '442854d025455e45899d', 1, '2027-01-07 16:15:13.014158', 1, '6b59cceb', '6b59cceb', '6b59cceb
helper', '', 'quality', 'agent', 'helper', '1', false, false, 1, 1, 4, true, '74f35fc140e3b08cb01e', 'passed');
INSERT INTO public.target_versions VALUES (1, '22749cb35e9b235f8c5c', 1, '2027-01-07 16:15:12.948506', 'agent:helper@1', 'agent:helper', 'openai', 1, '{"model":"m"}', 'sha256:abe86c1894df10d235291e40582127b47ab241ab54f757cb5d1547c2c240f25f', '{"id":"f35bd4bf1263c290ded1","name":"developer"}', 1, '[2]', NULL, NULL, true);
INSERT INTO public.tenants VALUES (1, 'stored', 33, 'sha256:eb97830f69d99681de4a4ad8e4acfd8d33b7a5b2567850d1d6cd389887547c9b');
INSERT INTO public.users VALUES (1, 'f35bd4bf1263c290ded1', 1, '2027-01-07 16:15:12.860808', 'developer', 'developer@example.test', NULL, NULL, '["developer"]', true, false);
INSERT INTO public.users VALUES (2, '6f93972165a1ec70a7cd', 1, '2027-01-07 16:15:12.888823', 'admin', 'admin@example.test', NULL, NULL, '["tenant_admin"]', true, false);
INSERT INTO public.users VALUES (3, 'e4a762824f7c841f686c', 1, '2027-01-07 16:15:13.074106', 'officer', 'officer@example.test', NULL, NULL, '["ai_governance_officer"]', true, false);
INSERT INTO public.workers VALUES ('8dd8c943d05c8efea276', 1799338514.695482);
SELECT pg_catalog.setval('public.actions_id_seq', 1, true);
SELECT pg_catalog.setval('public.api_keys_id_seq', 1, true);
SELECT pg_catalog.setval('public.connections_id_seq', 1, true);
SELECT pg_catalog.setval('public.dataset_versions_id_seq', 1, true);
SELECT pg_catalog.setval('public.datasets_id_seq', 1, true);
SELECT pg_catalog.setval('public.examples_id_seq', 4, true);
SELECT pg_catalog.setval('public.executions_id_seq', 1, false);
SELECT pg_catalog.setval('public.experiments_id_seq', 1, true);
SELECT pg_catalog.setval('public.links_id_seq', 1, true);
SELECT pg_catalog.setval('public.messages_id_seq', 5, true);
SELECT pg_catalog.setval('public.output_uploads_id_seq', 1, false);
SELECT pg_catalog.setval('public.projects_id_seq', 1, true);
SELECT pg_catalog.setval('public.promotions_id_seq', 1, true);
SELECT pg_catalog.setval('public.reports_id_seq', 3, true);
SELECT pg_catalog.setval('public.runs_id_seq', 3, true);
SELECT pg_catalog.setval('public.samples_id_seq', 1, false);
SELECT pg_catalog.setval('public.scorer_versions_id_seq', 7, true);
SELECT pg_catalog.setval('public.scorers_id_seq', 7, true);
SELECT pg_catalog.setval('public.signing_keys_id_seq', 1, false);
SELECT pg_catalog.setval('public.suite_versions_id_seq', 1, true);
SELECT pg_catalog.setval('public.suites_id_seq', 1, true);
SELECT pg_catalog.setval('public.target_versions_id_seq', 1, true);
SELECT pg_catalog.setval('public.tenants_id_seq', 1, true);
SELECT pg_catalog.setval('public.users_id_seq', 3, true);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_pkey PRIMARY KEY (version_id);
ALTER TABLE ONLY dbos.application_versions
    ADD CONSTRAINT application_versions_version_name_key UNIQUE (version_name);
ALTER TABLE ONLY dbos.dbos_migrations
    ADD CONSTRAINT dbos_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY dbos.durable_object_state
    ADD CONSTRAINT durable_object_state_pkey PRIMARY KEY (application_name, object_name, object_id, key);
ALTER TABLE ONLY dbos.event_dispatch_kv
    ADD CONSTRAINT event_dispatch_kv_pkey PRIMARY KEY (service_name, workflow_fn_name, key);
ALTER TABLE ONLY dbos.external_objects
    ADD CONSTRAINT external_objects_pkey PRIMARY KEY (store_id, object_key);
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (message_uuid);
ALTER TABLE ONLY dbos.operation_outputs
    ADD CONSTRAINT operation_outputs_pkey PRIMARY KEY (workflow_uuid, function_id);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_name_key UNIQUE (name);
ALTER TABLE ONLY dbos.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (queue_id);
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (workflow_uuid, key, "offset");
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_pkey PRIMARY KEY (workflow_uuid, function_id, key);
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_pkey PRIMARY KEY (workflow_uuid, key);
ALTER TABLE ONLY dbos.workflow_input
    ADD CONSTRAINT workflow_input_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_output
    ADD CONSTRAINT workflow_output_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_pkey PRIMARY KEY (schedule_id);
ALTER TABLE ONLY dbos.workflow_schedules
    ADD CONSTRAINT workflow_schedules_schedule_name_key UNIQUE (schedule_name);
ALTER TABLE ONLY dbos.workflow_status
    ADD CONSTRAINT workflow_status_pkey PRIMARY KEY (workflow_uuid);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT pk_actions PRIMARY KEY (id);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT pk_answers PRIMARY KEY (target_id, example_id, repeat, run_id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT pk_api_keys PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT pk_audit_events PRIMARY KEY (tenant_id, sequence);
ALTER TABLE ONLY public.bound_address
    ADD CONSTRAINT pk_bound_address PRIMARY KEY (id);
ALTER TABLE ONLY public.cases
    ADD CONSTRAINT pk_cases PRIMARY KEY (run_id, outcome, "position");
ALTER TABLE ONLY public.connection_shares
    ADD CONSTRAINT pk_connection_shares PRIMARY KEY (connection_id, run_id);
ALTER TABLE ONLY public.connections
    ADD CONSTRAINT pk_connections PRIMARY KEY (id);
ALTER TABLE ONLY public.dataset_rows
    ADD CONSTRAINT pk_dataset_rows PRIMARY KEY (version_id, "position");
ALTER TABLE ONLY public.dataset_versions
    ADD CONSTRAINT pk_dataset_versions PRIMARY KEY (id);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT pk_datasets PRIMARY KEY (id);
ALTER TABLE ONLY public.examples
    ADD CONSTRAINT pk_examples PRIMARY KEY (id);
ALTER TABLE ONLY public.executions
    ADD CONSTRAINT pk_executions PRIMARY KEY (id);
ALTER TABLE ONLY public.experiments
    ADD CONSTRAINT pk_experiments PRIMARY KEY (id);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT pk_idempotency_keys PRIMARY KEY (tenant_id, caller, key_hash);
ALTER TABLE ONLY public.leaked_rows
    ADD CONSTRAINT pk_leaked_rows PRIMARY KEY (version_id, "position");
ALTER TABLE ONLY public.links
    ADD CONSTRAINT pk_links PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT pk_messages PRIMARY KEY (id);
ALTER TABLE ONLY public.output_uploads
    ADD CONSTRAINT pk_output_uploads PRIMARY KEY (id);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT pk_pins PRIMARY KEY (tenant_id, sort, ref, version_id, number);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT pk_projects PRIMARY KEY (id);
ALTER TABLE ONLY public.promotions
    ADD CONSTRAINT pk_promotions PRIMARY KEY (id);
ALTER TABLE ONLY public.received_messages
    ADD CONSTRAINT pk_received_messages PRIMARY KEY (link_id, id_hash);
ALTER TABLE ONLY public.recorded_outputs
    ADD CONSTRAINT pk_recorded_outputs PRIMARY KEY (target_id, input_digest, upload_id, repeat);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT pk_reports PRIMARY KEY (id);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT pk_results PRIMARY KEY (run_id, target_id, "position", repeat);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT pk_runs PRIMARY KEY (id);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT pk_samples PRIMARY KEY (id);
ALTER TABLE ONLY public.scorer_versions
    ADD CONSTRAINT pk_scorer_versions PRIMARY KEY (id);
ALTER TABLE ONLY public.scorers
    ADD CONSTRAINT pk_scorers PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT pk_sessions PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.sign_in_links
    ADD CONSTRAINT pk_sign_in_links PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT pk_signing_keys PRIMARY KEY (id);
ALTER TABLE ONLY public.suite_versions
    ADD CONSTRAINT pk_suite_versions PRIMARY KEY (id);
ALTER TABLE ONLY public.suites
    ADD CONSTRAINT pk_suites PRIMARY KEY (id);
ALTER TABLE ONLY public.target_versions
    ADD CONSTRAINT pk_target_versions PRIMARY KEY (id);
ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT pk_tenants PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT pk_users PRIMARY KEY (id);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT pk_workers PRIMARY KEY (executor_id);
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT uq_actions_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT uq_api_keys_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT uq_api_keys_token_hash UNIQUE (token_hash);
ALTER TABLE ONLY public.connections
    ADD CONSTRAINT uq_connections_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.connections
    ADD CONSTRAINT uq_connections_tenant_id_name_key UNIQUE (tenant_id, name_key);
ALTER TABLE ONLY public.dataset_versions
    ADD CONSTRAINT uq_dataset_versions_dataset_id_number UNIQUE (dataset_id, number);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT uq_datasets_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT uq_datasets_tenant_id_ref UNIQUE (tenant_id, ref);
ALTER TABLE ONLY public.examples
    ADD CONSTRAINT uq_examples_tenant_id_digest UNIQUE (tenant_id, digest);
ALTER TABLE ONLY public.experiments
    ADD CONSTRAINT uq_experiments_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT uq_links_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT uq_messages_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT uq_projects_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT uq_projects_tenant_id_name_key UNIQUE (tenant_id, name_key);
ALTER TABLE ONLY public.promotions
    ADD CONSTRAINT uq_promotions_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT uq_reports_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT uq_reports_run_id UNIQUE (run_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT uq_runs_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT uq_samples_example_id UNIQUE (example_id);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT uq_samples_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.scorer_versions
    ADD CONSTRAINT uq_scorer_versions_scorer_id_number UNIQUE (scorer_id, number);
ALTER TABLE ONLY public.scorers
    ADD CONSTRAINT uq_scorers_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.scorers
    ADD CONSTRAINT uq_scorers_tenant_id_ref UNIQUE (tenant_id, ref);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT uq_signing_keys_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT uq_signing_keys_tenant_id UNIQUE (tenant_id);
ALTER TABLE ONLY public.suite_versions
    ADD CONSTRAINT uq_suite_versions_suite_id_number UNIQUE (suite_id, number);
ALTER TABLE ONLY public.suites
    ADD CONSTRAINT uq_suites_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.target_versions
    ADD CONSTRAINT uq_target_versions_public_id UNIQUE (public_id);
ALTER TABLE ONLY public.target_versions
    ADD CONSTRAINT uq_target_versions_tenant_id_name UNIQUE (tenant_id, name);
ALTER TABLE ONLY public.tenants
    ADD CONSTRAINT uq_tenants_name UNIQUE (name);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT uq_users_issuer_subject_tenant_id UNIQUE (issuer, subject, tenant_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT uq_users_public_id UNIQUE (public_id);
CREATE INDEX idx_application_versions_owner_timestamp ON dbos.application_versions USING btree (application_name, version_timestamp DESC);
CREATE INDEX idx_application_versions_timestamp ON dbos.application_versions USING btree (version_timestamp DESC);
CREATE INDEX idx_external_objects_store_created_at ON dbos.external_objects USING btree (store_id, created_at);
CREATE INDEX idx_operation_outputs_completed_at_function_name_v2 ON dbos.operation_outputs USING btree (completed_at_epoch_ms, function_name) INCLUDE (application_name);
CREATE INDEX idx_operation_outputs_retention ON dbos.operation_outputs USING btree (retention_timestamp);
CREATE INDEX idx_workflow_input_retention ON dbos.workflow_input USING btree (retention_timestamp);
CREATE INDEX idx_workflow_output_retention ON dbos.workflow_output USING btree (retention_timestamp);
CREATE INDEX idx_workflow_status_archive_pending ON dbos.workflow_status USING btree (application_name, completed_at, workflow_uuid) WHERE (archive_pending IS TRUE);
CREATE INDEX idx_workflow_status_attributes ON dbos.workflow_status USING gin (attributes) WHERE (attributes IS NOT NULL);
CREATE INDEX idx_workflow_status_completed_at ON dbos.workflow_status USING btree (completed_at) WHERE (completed_at IS NOT NULL);
CREATE INDEX idx_workflow_status_deadline_v2 ON dbos.workflow_status USING btree (workflow_deadline_epoch_ms) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text, 'DELAYED'::text, 'SUSPENDED'::text])) AND (workflow_deadline_epoch_ms IS NOT NULL));
CREATE INDEX idx_workflow_status_delayed ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'DELAYED'::text);
CREATE INDEX idx_workflow_status_failed ON dbos.workflow_status USING btree (status, created_at) WHERE (status = ANY (ARRAY['ERROR'::text, 'CANCELLED'::text, 'MAX_RECOVERY_ATTEMPTS_EXCEEDED'::text]));
CREATE INDEX idx_workflow_status_forked_from ON dbos.workflow_status USING btree (forked_from) WHERE (forked_from IS NOT NULL);
CREATE INDEX idx_workflow_status_in_flight_v2 ON dbos.workflow_status USING btree (queue_name, status, priority, created_at) INCLUDE (application_name) WHERE (status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text]));
CREATE INDEX idx_workflow_status_object ON dbos.workflow_status USING btree (object_name, created_at) INCLUDE (application_name) WHERE (object_name IS NOT NULL);
CREATE INDEX idx_workflow_status_object_id ON dbos.workflow_status USING btree (object_id, created_at) INCLUDE (application_name) WHERE (object_id IS NOT NULL);
CREATE INDEX idx_workflow_status_parent_workflow_id ON dbos.workflow_status USING btree (parent_workflow_id) WHERE (parent_workflow_id IS NOT NULL);
CREATE INDEX idx_workflow_status_partition_dequeue_v3 ON dbos.workflow_status USING btree (queue_name, status, queue_partition_key, priority, created_at, workflow_uuid) INCLUDE (application_name) WHERE ((status = ANY (ARRAY['ENQUEUED'::text, 'PENDING'::text])) AND (queue_partition_key IS NOT NULL));
CREATE INDEX idx_workflow_status_pending ON dbos.workflow_status USING btree (created_at) WHERE (status = 'PENDING'::text);
CREATE INDEX idx_workflow_status_rate_limited ON dbos.workflow_status USING btree (queue_name, started_at_epoch_ms) WHERE (rate_limited = true);
CREATE INDEX idx_workflow_status_schedule_name ON dbos.workflow_status USING btree (schedule_name) WHERE (schedule_name IS NOT NULL);
CREATE INDEX idx_workflow_status_started_at ON dbos.workflow_status USING btree (started_at_epoch_ms) WHERE (started_at_epoch_ms IS NOT NULL);
CREATE INDEX idx_workflow_status_suspended ON dbos.workflow_status USING btree (delay_until_epoch_ms) WHERE (status = 'SUSPENDED'::text);
CREATE INDEX idx_workflow_topic ON dbos.notifications USING btree (destination_uuid, topic);
CREATE UNIQUE INDEX uq_application_versions_owner_version ON dbos.application_versions USING btree (application_name, version_name) WHERE (application_name IS NOT NULL);
CREATE UNIQUE INDEX uq_application_versions_unclaimed_version ON dbos.application_versions USING btree (version_name) WHERE (application_name IS NULL);
CREATE UNIQUE INDEX uq_workflow_status_dedup_id ON dbos.workflow_status USING btree (queue_name, deduplication_id) WHERE (deduplication_id IS NOT NULL);
CREATE INDEX workflow_status_created_at_index ON dbos.workflow_status USING btree (created_at);
CREATE INDEX ix_actions_suite_id ON public.actions USING btree (suite_id);
CREATE INDEX ix_actions_tenant_id_id ON public.actions USING btree (tenant_id, id);
CREATE INDEX ix_actions_tenant_id_status_id ON public.actions USING btree (tenant_id, status, id);
CREATE INDEX ix_actions_tenant_id_target_status ON public.actions USING btree (tenant_id, target, status);
CREATE INDEX ix_actions_tenant_id_version_id ON public.actions USING btree (tenant_id, version_id);
CREATE INDEX ix_api_keys_tenant_id ON public.api_keys USING btree (tenant_id);
CREATE INDEX ix_audit_events_tenant_id_object ON public.audit_events USING btree (tenant_id, object);
CREATE INDEX ix_dataset_rows_example_id ON public.dataset_rows USING btree (example_id);
CREATE INDEX ix_datasets_tenant_id_id ON public.datasets USING btree (tenant_id, id);
CREATE INDEX ix_datasets_tenant_id_ref_key_id ON public.datasets USING btree (tenant_id, ref_key, id);
CREATE INDEX ix_executions_target_id ON public.executions USING btree (target_id);
CREATE INDEX ix_experiments_tenant_id_id ON public.experiments USING btree (tenant_id, id);
CREATE INDEX ix_links_tenant_id ON public.links USING btree (tenant_id);
CREATE INDEX ix_messages_link_id_id ON public.messages USING btree (link_id, id);
CREATE INDEX ix_messages_next_attempt_at ON public.messages USING btree (next_attempt_at);
CREATE INDEX ix_output_uploads_target_id ON public.output_uploads USING btree (target_id);
CREATE INDEX ix_promotions_status ON public.promotions USING btree (status);
CREATE INDEX ix_promotions_tenant_id_family_id ON public.promotions USING btree (tenant_id, family, id);
CREATE INDEX ix_reports_tenant_id_id ON public.reports USING btree (tenant_id, id);
CREATE INDEX ix_runs_status ON public.runs USING btree (status);
CREATE INDEX ix_runs_suite_id_id ON public.runs USING btree (suite_id, id);
CREATE INDEX ix_runs_target_id_suite_id ON public.runs USING btree (target_id, suite_id);
CREATE INDEX ix_runs_tenant_id_id ON public.runs USING btree (tenant_id, id);
CREATE INDEX ix_samples_target_id_created_at ON public.samples USING btree (target_id, created_at);
CREATE INDEX ix_samples_tenant_id_id ON public.samples USING btree (tenant_id, id);
CREATE INDEX ix_suites_of_project ON public.suites USING btree (project_id, tenant_id, archived, name_key, search_key) WHERE (NOT deleted);
CREATE INDEX ix_suites_of_tenant ON public.suites USING btree (tenant_id, archived, name_key, search_key) WHERE (NOT deleted);
CREATE INDEX ix_suites_tenant_id_target_type_target_ref ON public.suites USING btree (tenant_id, target_type, target_ref);
CREATE INDEX ix_target_versions_tenant_id_family_id ON public.target_versions USING btree (tenant_id, family, id);
CREATE INDEX ix_target_versions_tenant_id_id ON public.target_versions USING btree (tenant_id, id);
CREATE INDEX ix_users_email ON public.users USING btree (email);
CREATE INDEX ix_users_tenant_id ON public.users USING btree (tenant_id);
CREATE UNIQUE INDEX uq_actions_one_open ON public.actions USING btree (version_id) WHERE (status = 'open'::text);
CREATE UNIQUE INDEX uq_dataset_versions_one_draft ON public.dataset_versions USING btree (dataset_id) WHERE (state = 'draft'::text);
CREATE UNIQUE INDEX uq_links_one_workspace ON public.links USING btree (project_id) WHERE (kind = 'workspace'::text);
CREATE UNIQUE INDEX uq_suite_versions_one_active ON public.suite_versions USING btree (suite_id) WHERE (state = 'active'::text);
CREATE UNIQUE INDEX uq_suite_versions_one_draft ON public.suite_versions USING btree (suite_id) WHERE (state = 'draft'::text);
CREATE UNIQUE INDEX uq_suites_name ON public.suites USING btree (tenant_id, name_key) WHERE (NOT deleted);
CREATE TRIGGER dbos_notifications_trigger AFTER INSERT ON dbos.notifications FOR EACH ROW EXECUTE FUNCTION dbos.notifications_function();
ALTER TABLE ONLY dbos.notifications
    ADD CONSTRAINT notifications_destination_uuid_fkey FOREIGN KEY (destination_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.streams
    ADD CONSTRAINT streams_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events_history
    ADD CONSTRAINT workflow_events_history_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY dbos.workflow_events
    ADD CONSTRAINT workflow_events_workflow_uuid_fkey FOREIGN KEY (workflow_uuid) REFERENCES dbos.workflow_status(workflow_uuid) ON UPDATE CASCADE ON DELETE CASCADE;
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT fk_actions_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT fk_actions_suite_id FOREIGN KEY (suite_id) REFERENCES public.suites(id);
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT fk_actions_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT fk_actions_version_id FOREIGN KEY (version_id) REFERENCES public.suite_versions(id);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT fk_answers_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT fk_answers_target_id FOREIGN KEY (target_id) REFERENCES public.target_versions(id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT fk_api_keys_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT fk_api_keys_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT fk_api_keys_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.audit_events
    ADD CONSTRAINT fk_audit_events_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.cases
    ADD CONSTRAINT fk_cases_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.connection_shares
    ADD CONSTRAINT fk_connection_shares_connection_id FOREIGN KEY (connection_id) REFERENCES public.connections(id);
ALTER TABLE ONLY public.connections
    ADD CONSTRAINT fk_connections_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.dataset_rows
    ADD CONSTRAINT fk_dataset_rows_example_id FOREIGN KEY (example_id) REFERENCES public.examples(id);
ALTER TABLE ONLY public.dataset_rows
    ADD CONSTRAINT fk_dataset_rows_version_id FOREIGN KEY (version_id) REFERENCES public.dataset_versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.dataset_versions
    ADD CONSTRAINT fk_dataset_versions_dataset_id FOREIGN KEY (dataset_id) REFERENCES public.datasets(id);
ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT fk_datasets_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.examples
    ADD CONSTRAINT fk_examples_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.executions
    ADD CONSTRAINT fk_executions_target_id FOREIGN KEY (target_id) REFERENCES public.target_versions(id);
ALTER TABLE ONLY public.experiments
    ADD CONSTRAINT fk_experiments_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.experiments
    ADD CONSTRAINT fk_experiments_version_id FOREIGN KEY (version_id) REFERENCES public.suite_versions(id);
ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT fk_idempotency_keys_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.leaked_rows
    ADD CONSTRAINT fk_leaked_rows_version_id FOREIGN KEY (version_id) REFERENCES public.dataset_versions(id);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT fk_links_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.links
    ADD CONSTRAINT fk_links_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_link_id FOREIGN KEY (link_id) REFERENCES public.links(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.output_uploads
    ADD CONSTRAINT fk_output_uploads_target_id FOREIGN KEY (target_id) REFERENCES public.target_versions(id);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT fk_pins_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.pins
    ADD CONSTRAINT fk_pins_version_id FOREIGN KEY (version_id) REFERENCES public.suite_versions(id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT fk_projects_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.promotions
    ADD CONSTRAINT fk_promotions_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.received_messages
    ADD CONSTRAINT fk_received_messages_link_id FOREIGN KEY (link_id) REFERENCES public.links(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.recorded_outputs
    ADD CONSTRAINT fk_recorded_outputs_target_id FOREIGN KEY (target_id) REFERENCES public.target_versions(id);
ALTER TABLE ONLY public.recorded_outputs
    ADD CONSTRAINT fk_recorded_outputs_upload_id FOREIGN KEY (upload_id) REFERENCES public.output_uploads(id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT fk_reports_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT fk_reports_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT fk_results_run_id FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_baseline_id FOREIGN KEY (baseline_id) REFERENCES public.target_versions(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_origin_id FOREIGN KEY (origin_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_previous_id FOREIGN KEY (previous_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_suite_id FOREIGN KEY (suite_id) REFERENCES public.suites(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_target_id FOREIGN KEY (target_id) REFERENCES public.target_versions(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT fk_runs_version_id FOREIGN KEY (version_id) REFERENCES public.suite_versions(id);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT fk_samples_example_id FOREIGN KEY (example_id) REFERENCES public.examples(id);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT fk_samples_target_id FOREIGN KEY (target_id) REFERENCES public.target_versions(id);
ALTER TABLE ONLY public.samples
    ADD CONSTRAINT fk_samples_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.scorer_versions
    ADD CONSTRAINT fk_scorer_versions_scorer_id FOREIGN KEY (scorer_id) REFERENCES public.scorers(id);
ALTER TABLE ONLY public.scorers
    ADD CONSTRAINT fk_scorers_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT fk_sessions_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.sign_in_links
    ADD CONSTRAINT fk_sign_in_links_user_id FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT fk_signing_keys_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.suite_versions
    ADD CONSTRAINT fk_suite_versions_suite_id FOREIGN KEY (suite_id) REFERENCES public.suites(id);
ALTER TABLE ONLY public.suites
    ADD CONSTRAINT fk_suites_project_id FOREIGN KEY (project_id) REFERENCES public.projects(id);
ALTER TABLE ONLY public.suites
    ADD CONSTRAINT fk_suites_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.target_versions
    ADD CONSTRAINT fk_target_versions_connection_id FOREIGN KEY (connection_id) REFERENCES public.connections(id);
ALTER TABLE ONLY public.target_versions
    ADD CONSTRAINT fk_target_versions_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT fk_users_tenant_id FOREIGN KEY (tenant_id) REFERENCES public.tenants(id);
