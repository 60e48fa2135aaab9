FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/humdial \
    && /opt/humdial/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[s3]"

FROM python:3.12-slim
RUN useradd --create-home --uid 1000 humdial && install -d -o humdial /data
COPY --from=build /opt/humdial /opt/humdial
ENV PATH=/opt/humdial/bin:$PATH HUMDIAL_HOME=/data HF_HOME=/data/cache/huggingface PYTHONUNBUFFERED=1
USER humdial
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["humdial"]
CMD ["serve", "--host", "0.0.0.0"]
