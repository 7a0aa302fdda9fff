FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/comity && /opt/comity/bin/pip install --no-cache-dir '/source[postgres]'

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home comity && install -d -o comity -g comity -m 700 /data
COPY --from=build /opt/comity /opt/comity
ENV PATH=/opt/comity/bin:$PATH COMITY_HOME=/data COMITY_HOST=0.0.0.0 COMITY_PORT=8750
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8750
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['COMITY_PORT']), timeout=5); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["comity"]
CMD ["serve"]
