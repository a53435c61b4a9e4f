# From the repository's root: docker build -f docker/Dockerfile -t fernery .
FROM python:3.11-slim-trixie AS build
ENV PATH=/opt/fernery/venv/bin:$PATH FERNERY_PROGRAM_DIR=/opt/fernery/programs
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/fernery/venv \
    && pip install --no-cache-dir --no-deps --requirement requirements.txt
COPY . .
# Backups and upgrades need PostgreSQL's own programs.
RUN pip install --no-cache-dir --no-deps . && fernery download --no-embedder

FROM python:3.11-slim-trixie
COPY --from=build /opt/fernery /opt/fernery
# Graphviz's wheel links to these libraries, and does not carry them.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libexpat1 libglib2.0-0t64 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/* \
    && /opt/fernery/venv/bin/python -c "import pygraphviz" \
    && useradd --uid 10001 --home-dir /var/lib/fernery --shell /usr/sbin/nologin fernery \
    && install -d -o fernery -g fernery -m 700 /var/lib/fernery /var/cache/fernery
ENV PATH=/opt/fernery/venv/bin:$PATH \
    FERNERY_PROGRAM_DIR=/opt/fernery/programs \
    FERNERY_DATA_DIR=/var/lib/fernery \
    FERNERY_MODEL_DIR=/var/cache/fernery/models \
    HF_HOME=/tmp/huggingface
USER 10001
VOLUME ["/var/lib/fernery", "/var/cache/fernery"]
EXPOSE 8700
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8700/healthz')"]
ENTRYPOINT ["fernery"]
CMD ["serve", "--host", "0.0.0.0"]
