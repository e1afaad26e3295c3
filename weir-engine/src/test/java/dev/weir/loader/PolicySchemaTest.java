package dev.weir.loader;

import static dev.weir.loader.Policies.errors;
import static dev.weir.loader.Policies.resource;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicySchemaTest {
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
  private static final Schema SCHEMA = REGISTRY.getSchema(PolicySchema.json());

  @Test
  void theSchemaIsValidJsonSchema() {
    Schema meta =
        REGISTRY.getSchema(SchemaLocation.of(SpecificationVersion.DRAFT_2020_12.getDialectId()));
    assertThat(meta.validate(PolicySchema.json(), InputFormat.JSON)).isEmpty();
  }

  @Test
  void theLargeExampleIsValid() {
    assertThat(SCHEMA.validate(resource("shop.yaml"), InputFormat.YAML)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{ $schema: weir.schema.json, admin: false, rate_limit_headers: [], limits: null }",
        "{ listen: '${PORT:-80}', threads: '${N:-2}', transport: '${T:-nio}', max_body: 512 }",
        "{ listen: ':80', trusted_proxies: { hops: 1 }, shutdown: { delay: 0, drain: 1h 30min } }",
        "limits: { a: { rate: 100 per minute }, b: { rate: 1_000r/s, charge_on: 502-504 } }",
        "routes: { a: { path: [/a, /b], methods: get, breaker: { open_when: { error_rate: 0.5% } } } }",
        "routes: { a: { breaker: {}, respond: { json: null }, headers: { X-A: 1, X-B: true } } }"
      })
  void whatTheLoaderTakesIsValid(String text) {
    assertThat(errors(text)).isEmpty();
    assertThat(SCHEMA.validate(text, InputFormat.YAML)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[]",
        "rutes: {}",
        "store: {}",
        "listen: 70000",
        "listen: {}",
        "transport: kqueue",
        "threads: 0",
        "shutdown: { drain: 20 }",
        "limits: { a: { rate: 100 } }",
        "limits: { a: { rate: 1/s, per: user } }",
        "limits: { a/b: { rate: 1/s } }",
        "upstreams: { a: {} }",
        "upstreams: { a: { discover: { service: a } } }",
        "upstreams: { a: { servers: 'http://a/b' } }",
        "routes: [{ path: /a }]",
        "routes: { a: { path: a } }",
        "routes: { a: { methods: [] } }",
        "routes: { a: { labels: { a-b: c } } }",
        "routes: { a: { breaker: null } }",
        "routes: { a: { breaker: { open_when: [{ error_rate: 40 }] } } }"
      })
  void theSchemaAndTheLoaderBothRefuse(String text) {
    assertThat(errors(text)).isNotEmpty();
    assertThat(SCHEMA.validate(text, InputFormat.YAML)).isNotEmpty();
  }
}
