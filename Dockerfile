FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/okl
RUN /opt/okl/bin/pip wheel --no-deps --wheel-dir dist .
RUN /opt/okl/bin/pip install --no-cache-dir --constraint constraints.txt "$(echo dist/okl-*.whl)[postgres,llm]"

FROM python:3.11-slim
# Named volumes take their owner from these folders.
RUN useradd --uid 10001 --create-home okl && install -d -o okl -m 700 /data /database-secret
COPY --from=build /opt/okl /opt/okl
ENV PATH=/opt/okl/bin:$PATH OKL_HOME=/data
USER 10001
WORKDIR /home/okl
EXPOSE 8700
CMD ["okl", "serve", "--host", "0.0.0.0"]
