name: conceptpath

x-conceptpath: &conceptpath
  build: .
  init: true
  volumes:
    - home:/data
    - secrets:/secrets:ro
  environment: &environment
    CONCEPTPATH_NEO4J_URI: bolt://neo4j:7687
    CONCEPTPATH_NEO4J_AUTH_FILE: /secrets/neo4j

services:
  # Draws this install's password, once.
  password:
    build: .
    volumes:
      - secrets:/secrets
    command:
      - sh
      - -c
      - >-
        test -s /secrets/neo4j ||
        python -c "import secrets; print('neo4j/' + secrets.token_hex(24), end='')" > /secrets/neo4j

  neo4j:
    image: neo4j:2026.08.1-community
    restart: unless-stopped
    # It writes a checkpoint as it stops. If it is killed first, the next start has to recover.
    stop_grace_period: 2m
    depends_on:
      password: { condition: service_completed_successfully }
    environment:
      NEO4J_AUTH_FILE: /secrets/neo4j
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      # Neo4j refuses to start if these two do not fit in the machine, and a load needs room beside them.
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-1g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGE_CACHE:-512m}
      # Where Neo4j's browser page connects to.
      NEO4J_server_bolt_advertised__address: localhost:${NEO4J_BOLT_PORT:-7687}
    volumes:
      - neo4j:/data
      - secrets:/secrets:ro
    ports:
      - 127.0.0.1:${NEO4J_HTTP_PORT:-7474}:7474
      - 127.0.0.1:${NEO4J_BOLT_PORT:-7687}:7687
    healthcheck:
      test: [CMD-SHELL, 'NEO4J_PASSWORD="$$(cut -d/ -f2 /secrets/neo4j)" cypher-shell -u neo4j "RETURN 1"']
      interval: 15s
      timeout: 20s
      retries: 5
      start_period: 3m

  ingest:
    <<: *conceptpath
    depends_on:
      neo4j: { condition: service_healthy }
    environment:
      <<: *environment
      CONCEPTPATH_CONCEPTNET_URL: ${CONCEPTPATH_CONCEPTNET_URL:-}
    command: conceptpath ingest --if-empty --relations ${RELATIONS:-commonsense}

  glosses:
    <<: *conceptpath
    profiles: [glosses]
    depends_on:
      ingest: { condition: service_completed_successfully }
    command: >-
      conceptpath ingest --add --wiktionary ${GLOSSES:-https://kaikki.org/dictionary/raw-wiktextract-data.jsonl.gz}

  service:
    <<: *conceptpath
    restart: unless-stopped
    stop_grace_period: 40s
    depends_on:
      ingest: { condition: service_completed_successfully }
    environment:
      <<: *environment
      CONCEPTPATH_API_KEY: ${CONCEPTPATH_API_KEY:-}
      CONCEPTPATH_ALLOW_ORIGINS: ${CONCEPTPATH_ALLOW_ORIGINS:-}
    # The port is published on loopback only. A key, if one is set, is still required.
    command: conceptpath serve --host 0.0.0.0 --port 8000 --no-auth --json-logs --workers ${WORKERS:-1}
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready')"]
      interval: 10s
      start_period: 5m

  train-generator:
    <<: *conceptpath
    profiles: [generator]
    depends_on:
      ingest: { condition: service_completed_successfully }
    command:
      - sh
      - -c
      - >-
        conceptpath walks --count ${WALKS:-200000} --seed 1 --holdout --out /data/walks.tsv &&
        conceptpath generator train --walks /data/walks.tsv ${GENERATOR_OPTIONS:---from ready --minutes 60}

  # A client like any other: it has no password for Neo4j.
  train-qa:
    build: .
    init: true
    profiles: [qa]
    depends_on:
      service: { condition: service_healthy }
    volumes:
      - home:/data
      # In the short form, a folder's name without ./ would be taken for a volume's.
      - type: bind
        source: ${QUESTIONS:-questions}
        target: /questions
        read_only: true
        bind: { create_host_path: false }
    environment:
      CONCEPTPATH_SERVICE: http://service:8000
      CONCEPTPATH_API_KEY: ${CONCEPTPATH_API_KEY:-}
    command: >-
      conceptpath qa train --train /questions/train.jsonl --dev /questions/dev.jsonl --out /data/qa ${QA_OPTIONS:-}

volumes:
  home:
  neo4j:
  secrets:
