FROM python:3.14-slim-trixie

ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
COPY requirements.lock /tmp/
# The lock holds PyPI's PyTorch, with 4 GB of CUDA. That is used only if this index is empty or out of reach.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
# hadolint ignore=DL3013
RUN if [ -n "$TORCH_INDEX" ] \
        && pip install --no-deps --index-url "$TORCH_INDEX" "$(grep '^torch==' /tmp/requirements.lock)"; then \
        sed -i -E '/^(cuda-|nvidia-|torch==|triton==)/d' /tmp/requirements.lock; \
    fi \
    && pip install --no-deps --requirement /tmp/requirements.lock

COPY . /tmp/source
# A new volume takes the owner of the folder that it is mounted on.
RUN pip install --no-deps --no-build-isolation /tmp/source \
    && useradd --uid 1000 --create-home conceptpath \
    && install -d -o conceptpath /data /secrets

USER 1000
WORKDIR /data
ENV CONCEPTPATH_HOME=/data HF_HOME=/data/huggingface NUMBA_CACHE_DIR=/data/numba
EXPOSE 8000
# Without CONCEPTPATH_API_KEY this refuses to start.
CMD ["conceptpath", "serve", "--host", "0.0.0.0"]
