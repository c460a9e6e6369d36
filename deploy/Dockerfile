FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --no-default-features --features server --bin daybook-server

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home daybook
COPY --from=build /source/target/release/daybook-server /usr/local/bin/
USER daybook
ENTRYPOINT ["daybook-server"]
