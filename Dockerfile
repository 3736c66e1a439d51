# One image a service: docker build --build-arg SERVICE=embedder --tag talkpoint-embedder .
FROM python:3.11-slim AS build
ARG SERVICE
# The embedder's PyTorch. Leave it empty for PyPI's build, which brings CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
RUN pip install 'pip>=25.1' && python -m venv --without-pip /opt/talkpoint
COPY pyproject.toml constraints.txt ./
RUN if [ "$SERVICE" = embedder ] && [ -n "$TORCH_INDEX" ]; then \
        pip --python /opt/talkpoint install --constraint constraints.txt \
            --no-deps --index-url "$TORCH_INDEX" torch; \
    fi \
    && pip --python /opt/talkpoint install --constraint constraints.txt --group "$SERVICE"
COPY README.md LICENSE ./
COPY src src
COPY services services
RUN pip wheel --no-deps --wheel-dir /wheels . \
    && pip --python /opt/talkpoint install --no-deps /wheels/*.whl

FROM python:3.11-slim
ARG SERVICE
RUN useradd --uid 10001 --home-dir /data talkpoint && install -d -o talkpoint -g talkpoint /data
COPY --from=build /opt/talkpoint /opt/talkpoint
ENV PATH=/opt/talkpoint/bin:$PATH SERVICE=$SERVICE TALKPOINT_DATA_DIR=/data HF_HOME=/data/models
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
CMD ["sh", "-c", "exec talkpoint serve \"$SERVICE\" --host 0.0.0.0 --port 8000"]
