package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weir.plugin.Response;
import dev.weir.plugin.test.FilterTester;
import dev.weir.plugin.test.TestRequest;
import dev.weir.plugin.test.TestResult;
import java.util.List;
import org.junit.jupiter.api.Test;

class FiltersTest {
  /** From RFC 4231, test case 2. */
  static final String SECRET = "Jefe";

  static final String BODY = "what do ya want for nothing?";
  static final String SIGNATURE =
      "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";

  @Test
  void aRequestMustNameItsTeam() throws Exception {
    FilterTester tester = FilterTester.of("require-team", "");

    assertEquals(400, tester.run(TestRequest.get("/")).response().status());
    assertEquals(
        200, tester.run(TestRequest.get("/").withHeader("X-Team", "a")).response().status());
  }

  @Test
  void theTenantComesFromTheServiceAndNeverFromTheClient() throws Exception {
    FilterTester tester =
        FilterTester.of("tenant", "service: http://tenants.example/lookup")
            .subrequests(lookup -> Response.text(200, "acme"));

    TestResult result =
        tester.run(
            TestRequest.get("/").withHeader("X-Token", "t1").withHeader("X-Tenant", "other"));

    assertEquals("/lookup", result.subrequests().get(0).target());
    assertEquals("acme", result.attributes().get("tenant"));
    assertEquals(List.of("acme"), result.forwarded().orElseThrow().headers().getAll("X-Tenant"));
  }

  @Test
  void nothingIsForwardedWhileTheTenantServiceIsDown() throws Exception {
    TestResult result =
        FilterTester.of("tenant", "service: http://tenants.example")
            .run(TestRequest.get("/").withHeader("X-Token", "t1"));

    assertEquals(503, result.response().status());
    assertTrue(result.forwarded().isEmpty());
  }

  @Test
  void onlyTheSignedBodyPasses() throws Exception {
    FilterTester tester = FilterTester.of("signature", "secret: " + SECRET);
    TestRequest signed = TestRequest.post("/", BODY).withHeader("X-Signature", SIGNATURE);
    TestRequest changed = TestRequest.post("/", BODY + "!").withHeader("X-Signature", SIGNATURE);

    assertEquals(BODY, tester.run(signed).forwarded().orElseThrow().bodyText());
    assertEquals(401, tester.run(changed).response().status());
  }

  @Test
  void jsonIsWrapped() throws Exception {
    FilterTester tester =
        FilterTester.of("json-envelope", "field: result")
            .upstream(request -> Response.json(200, "[1,2,3]"));

    assertEquals("{\"result\":[1,2,3]}", tester.run(TestRequest.get("/")).response().bodyText());
  }

  @Test
  void aBadSettingIsReported() {
    Exception error =
        assertThrows(
            IllegalArgumentException.class, () -> FilterTester.of("json-envelope", "field: a b"));

    assertTrue(error.getMessage().contains("use only letters"), error.getMessage());
  }
}
