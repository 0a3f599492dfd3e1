# docker build -t thinslice .                             the CPU image
# docker build -t thinslice:cuda --target cuda .          for NVIDIA GPUs
# docker build -t thinslice:api --target api .            the API alone, with no model
# docker build -t thinslice:offline --target offline .    with the encoders inside

# The image that `offline` adds the encoders to: cpu or cuda.
ARG OFFLINE_FROM=cpu

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/thinslice/bin:$PATH

FROM base AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python -m venv /opt/thinslice
WORKDIR /src
COPY constraints.txt ./

# PyTorch comes first, so that a change to the code doesn't download it again.
FROM build AS build-cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install -c constraints.txt --no-deps --index-url "$TORCH_INDEX" torch
COPY . .
RUN pip install -c constraints.txt ".[s3]"

# PyTorch's usual Linux build brings its CUDA libraries. The host supplies the driver.
FROM build AS build-cuda
RUN pip install -c constraints.txt torch
COPY . .
RUN pip install -c constraints.txt ".[s3]"

FROM build AS build-api
COPY . .
RUN python scripts/install.py --api

# Debian's SQLite has the WAL-reset bug, which can corrupt a database. 3.51.3 fixed it.
FROM python:3.11-bookworm AS sqlite
WORKDIR /src
ADD --checksum=sha256:81f5be397049b0cae1b167f2225af7646fc0f82e4a9b3c48c9ea3a533e21d77a \
    https://www.sqlite.org/2026/sqlite-autoconf-3510300.tar.gz sqlite.tar.gz
RUN tar -xzf sqlite.tar.gz --strip-components=1 \
    && ./configure --prefix=/opt/sqlite --disable-static --disable-readline \
    && make -j2 && make install

FROM base AS run
COPY --from=sqlite /opt/sqlite/lib /opt/sqlite/lib
# The name sorts first, so that the loader prefers this library. The build fails if it doesn't.
RUN echo /opt/sqlite/lib > /etc/ld.so.conf.d/00-sqlite.conf && ldconfig \
    && python -c "import sqlite3; assert sqlite3.sqlite_version_info >= (3, 51, 3)"
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data thinslice \
    && install -d -o thinslice -g thinslice -m 700 /data
ENV THINSLICE_HOST=0.0.0.0 \
    THINSLICE_PORT=8000 \
    THINSLICE_WORKER_PORT=8000 \
    THINSLICE_DATA_DIR=/data/service \
    HF_HOME=/data/models \
    XDG_CACHE_HOME=/data/cache
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
# The first start downloads the encoders. http.client, unlike urllib, ignores proxy variables.
HEALTHCHECK --interval=15s --timeout=10s --start-period=15m CMD ["python", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['THINSLICE_PORT'])); c.request('GET', '/health/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["thinslice"]
CMD ["serve"]

FROM run AS api
ENV THINSLICE_WORKER=false
COPY --from=build-api /opt/thinslice /opt/thinslice

FROM run AS cuda
ENV THINSLICE_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=build-cuda /opt/thinslice /opt/thinslice

FROM run AS cpu
COPY --from=build-cpu /opt/thinslice /opt/thinslice

# The caches lie outside /data, where a mounted folder would hide them.
FROM $OFFLINE_FROM AS offline
ENV HF_HOME=/opt/encoders/models XDG_CACHE_HOME=/opt/encoders/cache
USER root
RUN install -d -o thinslice -g thinslice /opt/encoders
USER 10001:10001
RUN thinslice doctor --download

FROM cpu AS default
