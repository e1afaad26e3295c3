package dev.weir.gateway.clients;

import static dev.weir.gateway.clients.Issuer.EC;
import static dev.weir.gateway.clients.Issuer.EDWARDS;
import static dev.weir.gateway.clients.Issuer.NEXT_RSA;
import static dev.weir.gateway.clients.Issuer.RSA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.interfaces.ECPublicKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokensTest extends GatewayFixture {
  private static final String SECRET = "0123456789abcdef0123456789abcdef";
  private static final String EXP = "'exp':4102444800,";
  private static final String ANN =
      "{" + EXP + "'iss':'id','aud':['x','shop'],'sub':'ann','plan':'vip'}";
  private static final String CHECKS = "weir_token_checks_total";
  private static final String BY_PLAN =
      """
      clients: { from: "claim:sub", plan: "claim:plan" }
      routes:
        open: { path: /open, to: BACKEND, limits: { ip: { per: ip, rate: 9/h } } }
        api:
          path: /**
          to: BACKEND
          limits: { quota: { per: client, rate: 2/h, plans: { vip: 5000/h } } }
      """;

  private Issuer issuer;

  @BeforeEach
  void publishKeys() throws Exception {
    backend.answering(200, "ok");
    issuer = closing(new Issuer());
    issuer.publish(RSA, EC, EDWARDS);
  }

  @Test
  void theFirstRequestIsVerifiedAndLaterOnesAreRemembered() throws Exception {
    start(jwks(""));
    for (Issuer.Signer signer : List.of(RSA, EC, EDWARDS)) {
      String token = signer.sign(ANN);
      assertThat(List.of(counts(token), counts(token), counts(token))).containsOnly(true);
    }
    assertThat(metric(CHECKS)).isEqualTo(3);
    assertThat(issuer.fetches).hasValue(1);
  }

  @Test
  void aTokenThatIsWrongInAnyWayGivesNoClaims() throws Exception {
    Log log = closing(new Log());
    start(jwks(", algorithms: [RS256, ES256]"));
    String good = RSA.sign(ANN);
    String signature = good.substring(good.lastIndexOf('.'));
    long now = START.getEpochSecond();
    List<String> wrong =
        List.of(
            Issuer.unsigned("{'alg':'none'}", ANN) + ".",
            Issuer.unsigned("{'alg':'RS256','kid':'r1'}", ANN.replace("ann", "bob")) + signature,
            Issuer.unsigned("{'alg':'ES256','kid':'e1'}", ANN) + "." + "A".repeat(86),
            Issuer.hmac(RSA.pem().getBytes(UTF_8), ANN),
            Issuer.hmac(RSA.pair().getPublic().getEncoded(), ANN),
            NEXT_RSA.sign("{'alg':'RS256','kid':'r1','jwk':" + NEXT_RSA.jwk() + "}", ANN),
            NEXT_RSA.sign("{'alg':'RS256','kid':'r1','jku':'" + issuer.url() + "'}", ANN),
            RSA.sign("{'alg':'RS256','kid':'r1','crit':['x'],'x':1}", ANN),
            EDWARDS.sign(ANN),
            RSA.sign(ANN.replace("'id'", "'other'")),
            RSA.sign(ANN.replace("'iss':'id',", "")),
            RSA.sign(ANN.replace("shop", "bank")),
            RSA.sign(ANN.replace("'aud':['x','shop'],", "")),
            RSA.sign(with("'exp':" + (now - 5))),
            RSA.sign(with("'exp':'never'")),
            RSA.sign(with("'nbf':" + (now + 6))),
            Issuer.unsigned("{'alg':'RS256'}", "{'a':".repeat(1500)) + signature,
            "a.b.c",
            "..");

    assertThat(counts(good)).isTrue();
    assertThat(wrong).noneMatch(this::counts);
    assertThat(metric(CHECKS)).isEqualTo(1 + wrong.size());
    assertThat(metric("weir_requests_total", "outcome=allowed")).isEqualTo(1 + 2);
    assertThat(issuer.fetches).hasValue(1);
    assertThat(log.lines("eyJ")).isEmpty();
  }

  @Test
  void aRememberedTokenEndsWithItsTimeAndItsSettings() throws Exception {
    start(jwks(", leeway: 10s"));
    String brief = RSA.sign(with("'exp':" + (START.getEpochSecond() + 20)));
    assertThat(counts(brief)).isTrue();
    clock.advance(Duration.ofSeconds(29));
    assertThat(counts(brief)).isTrue();
    clock.advance(Duration.ofSeconds(1));
    assertThat(counts(brief)).isFalse();

    assertThat(counts(RSA.sign(ANN))).isTrue();
    gateway.apply(policy(jwks("").replace("shop", "bank")));
    assertThat(counts(RSA.sign(ANN))).isFalse();
  }

  @Test
  void aTokenThatNeverExpiresCountsOnlyIfThePolicySaysSo() throws Exception {
    start(jwks(""));
    String endless = RSA.sign(ANN.replace(EXP, ""));
    assertThat(counts(endless)).isFalse();
    assertThat(metric(CHECKS, "result=no_expiry")).isEqualTo(1);

    gateway.apply(policy(jwks(", require_exp: false")));
    assertThat(counts(endless)).isTrue();
    assertThat(counts(RSA.sign(with("'exp':1")))).isFalse();

    gateway.apply(policy(jwks("")));
    assertThat(counts(endless)).isFalse();
  }

  @Test
  void aNewKeyCountsAtOnceAndARemovedOneStopsAfterARefresh() throws Exception {
    start(jwks(""));
    assertThat(counts(RSA.sign(ANN))).isTrue();

    issuer.publish(RSA, NEXT_RSA);
    assertThat(counts(NEXT_RSA.sign(ANN))).isTrue();

    issuer.publish(NEXT_RSA);
    String old = RSA.sign(ANN);
    assertThat(counts(old)).isTrue();
    clock.advance(Duration.ofMinutes(1));
    Await.until("the old key is gone", () -> !counts(old));
    assertThat(counts(NEXT_RSA.sign(ANN))).isTrue();
  }

  @Test
  void unknownKeysAreLookedForAtALimitedPace() throws Exception {
    start(jwks(""));
    assertThat(counts(RSA.sign(ANN))).isTrue();
    for (int i = 0; i < 30; i++) {
      assertThat(counts(RSA.sign("{'alg':'RS256','kid':'k" + i + "'}", ANN))).isFalse();
    }
    assertThat(issuer.fetches).hasValue(3);

    issuer.publish(NEXT_RSA);
    clock.advance(Duration.ofSeconds(5));
    assertThat(counts(NEXT_RSA.sign(ANN))).isTrue();
  }

  @Test
  void theLastGoodKeysServeWhileTheIssuerIsBrokenEvenThroughAReload() throws Exception {
    Log log = closing(new Log());
    start(jwks(""));
    assertThat(counts(RSA.sign(ANN))).isTrue();

    issuer.status = 500;
    awaitFault(log, "status 500");
    issuer.status = 200;
    issuer.body = "<html>";
    awaitFault(log, "not a key set");
    issuer.body = " ".repeat(2 << 20);
    awaitFault(log, "over 1 MB");
    issuer.close();
    awaitFault(log, "no connection can be made");

    gateway.apply(policy(jwks(", leeway: 1s")));
    assertThat(counts(EC.sign(ANN))).isTrue();
  }

  @Test
  void whileKeysAreAwaitedOtherRequestsPassAndAHangUpCostsNothing() throws Exception {
    issuer.gate = new CompletableFuture<>();
    start(jwks(""));
    String field = "Authorization: Bearer " + RSA.sign(ANN);
    Wire patient = connect().send(Wire.request("GET /", field));
    connect().send(Wire.request("GET /", field)).close();

    assertThat(ask("GET /open", field).status()).isEqualTo(200);
    awaitMetric(1, "weir_requests_total", "outcome=cancelled");
    issuer.gate.complete(null);

    assertThat(patient.read().header("X-RateLimit-Remaining")).isEqualTo("4999");
    assertThat(ask("GET /", field).header("X-RateLimit-Remaining")).isEqualTo("4998");
  }

  @Test
  void aKeyFileIsFollowed(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("id.pem"), RSA.pem() + EC.pem());
    start(BY_PLAN + "jwt: { public_key: \"" + file + "\", issuer: id, audience: shop }");
    assertThat(counts(RSA.sign(ANN)) && counts(EC.sign(ANN))).isTrue();
    assertThat(counts(Issuer.hmac(Files.readAllBytes(file), ANN))).isFalse();

    Files.writeString(file, EDWARDS.pem());
    String next = EDWARDS.sign(ANN);
    passTimeUntil(Duration.ofSeconds(1), () -> counts(next));
    assertThat(counts(RSA.sign(ANN))).isFalse();
  }

  @Test
  void aTokenIsFoundWhereThePolicySays() throws Exception {
    start(
        BY_PLAN
            + "jwt: { secret: %s, issuer: any, audience: any, from: [header:Authorization, cookie:id, query:t] }"
                .formatted(SECRET));
    String token = hmac(ANN);

    assertThat(
            List.of(
                ask("GET /", "Authorization: bearer  " + token),
                ask("GET /", "Authorization: Basic YTpi", "Cookie: a=b; id=" + token),
                ask("GET /?t=" + token)))
        .map(answer -> answer.header("X-RateLimit-Remaining"))
        .containsExactly("4999", "4998", "4997");
    assertThat(counts(RSA.sign(ANN))).isFalse();
  }

  @Test
  void aSecretBelievesOnlyWhatItSignedAndIsNeverLogged() throws Exception {
    Log log = closing(new Log());
    start(BY_PLAN + "jwt: { secret: %s, issuer: id, audience: shop }".formatted(SECRET));

    assertThat(counts(hmac(ANN))).isTrue();
    assertThat(
            List.of(
                Issuer.hmac(SECRET.replace('0', '1').getBytes(UTF_8), ANN),
                Issuer.unsigned("{'alg':'none'}", ANN) + ".",
                Issuer.unsigned("{'alg':'HS256'}", ANN) + ".",
                hmac(ANN.replace("shop", "bank")),
                hmac(with("'exp':1"))))
        .noneMatch(this::counts);
    assertThat(log.lines(SECRET)).isEmpty();
    assertThat(log.lines("eyJ")).isEmpty();
  }

  @Test
  void nestedAndNamespacedClaimsAreKeysAndTwoTokensDoNotSkipTheLimit() throws Exception {
    start(
        PLAIN
            + """
            jwt: { secret: %s, issuer: any, audience: any, require_exp: false }
            limits: { org: { per: "claim:https://id.example/org.id", rate: 1/h, missing: skip } }
            """
                .formatted(SECRET));
    String one = "Authorization: " + hmac("{'https://id.example/org':{'id':1}}");
    String colleague = "Authorization: " + hmac("{'https://id.example/org.id':'1','sub':'b'}");
    String two = "Authorization: " + hmac("{'https://id.example/org':{'id':2}}");

    assertThat(List.of(one, colleague, two))
        .map(field -> ask("GET /", field).status())
        .containsExactly(200, 429, 200);
    assertThat(statuses(2, "GET /")).containsExactly(200, 200);
    assertThat(statuses(2, "GET /", one, two)).containsExactly(429, 429);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"claim:sub", "client", "header:Authorization", "header:X-Token", "cookie:id"})
  void noSpellingOfATokenEarnsAnotherAllowance(String per) throws Exception {
    Issuer.Signer wide = new Issuer.Signer("r3", "RS256", "SHA256withRSA", "RSA", 3072);
    issuer.publish(RSA, EC, EDWARDS, wide);
    start(
        PLAIN
            + """
            jwt: { jwks: "%s", issuer: id, audience: shop }
            clients: { from: header:Authorization }
            limits: { user: { per: "%s", rate: 1/h } }
            """
                .formatted(issuer.url(), per));
    for (Issuer.Signer signer : List.of(RSA, EC, EDWARDS, wide)) {
      String token = signer.sign(ANN.replace("ann", signer.id()));
      assertThat(sendEverywhere("Bearer " + token)).isEqualTo(200);
      for (String spelling : spellings(token)) {
        assertThat(sendEverywhere(spelling)).as(spelling).isEqualTo(429);
      }
    }
    assertThat(ask("GET /").status()).as("nothing was counted by address").isEqualTo(200);
  }

  @Test
  void everySpellingIsVerifiedAndTheyAreRememberedAsOne() throws Exception {
    start(jwks(""));
    int users = 0;
    for (Issuer.Signer signer : List.of(RSA, EC, EDWARDS)) {
      for (int first = 0; first < spellings(signer.sign(ANN)).size(); first++) {
        List<String> spellings = spellings(signer.sign(ANN.replace("ann", "user" + users++)));
        Collections.rotate(spellings, -first);
        assertThat(spellings.subList(0, 2)).allMatch(this::isBelieved);
      }
    }
    assertThat(metric(CHECKS)).isEqualTo(users);
  }

  @Test
  void aTokenCountsHoweverItIsJoinedToItsSchemeAndADecoyEarnsNothing() throws Exception {
    start(BY_PLAN + "jwt: { secret: %s, issuer: id, audience: shop }".formatted(SECRET));
    String token = hmac(ANN);
    assertThat(List.of("Token ", "Bearer", "Bearer Bearer ", "a.b.c ", "Bearer \""))
        .allMatch(scheme -> isBelieved(scheme + token));
    assertThat(isBelieved("Bearer " + token + "!".repeat(40_000))).isTrue();
    String decoy = Issuer.unsigned("{'alg':'HS256'}", "{}") + ".AAAA";
    assertThat(ask("GET /", "Authorization: " + decoy + " " + token).status()).isEqualTo(429);
    assertThat(ask("GET /", "Authorization: " + token, "Authorization: x").status()).isEqualTo(429);
  }

  @Test
  void aForgedSignatureSpendsNothingOfTheRealTokensAllowance() throws Exception {
    start(PLAIN + "limits: { user: { per: header:Authorization, rate: 1/h } }");
    String token = EC.sign(ANN);
    String forged = token.substring(0, token.lastIndexOf('.') + 1) + "A".repeat(86);
    assertThat(List.of(sendEverywhere(forged), sendEverywhere(token))).containsOnly(200);
  }

  @Test
  void otherCredentialsAndApiKeysHaveOneSpellingToo() throws Exception {
    String key = hmac(ANN);
    start(
        PLAIN
            + """
            clients: { from: api_key:X-Token, known: { ann: { api_keys: ["%s"] } } }
            limits:
              text: { per: header:Authorization, rate: 1/h, missing: skip }
              named: { per: client, rate: 1/h, missing: skip }
            """
                .formatted(key));
    assertThat(List.of("Basic YTpiYw==", "basic YTpiYx", "Bearer opaque", "DPoP opaque"))
        .map(value -> ask("GET /", "Authorization: " + value).status())
        .containsExactly(200, 429, 200, 429);
    assertThat(ask("GET /", "X-Token: " + key).status()).isEqualTo(200);
    assertThat(spellings(key)).allMatch(value -> ask("GET /", "X-Token: " + value).status() == 429);
  }

  /** What some backend takes for this very token. */
  private static List<String> spellings(String token) {
    String signed = token.substring(0, token.lastIndexOf('.') + 1);
    String signature = token.substring(signed.length());
    int last = signature.length() - 1;
    String otherUnusedBits =
        signature.length() % 4 == 0
            ? signature + "A"
            : signature.substring(0, last) + (char) (signature.charAt(last) + 1);
    List<String> spellings = new ArrayList<>();
    for (String spelling :
        List.of(
            otherUnusedBits,
            signature + "=",
            signature + "====",
            signature + "==junk",
            signature + " more words",
            signature.replace('-', '+').replace('_', '/'),
            signature.substring(0, 9) + "~" + signature.substring(9))) {
      spellings.add("Bearer " + signed + spelling);
    }
    spellings.addAll(List.of(token, "bEARER   " + token, "Bearer\t" + token, "DPoP " + token));
    if (new String(Base64.getUrlDecoder().decode(token.split("\\.")[0]), UTF_8).contains("ES256")) {
      spellings.add("Bearer " + signed + otherEcdsaSignature(signature));
    }
    return spellings;
  }

  /** Anyone can turn (r, s) into (r, n - s), which is just as valid. */
  private static String otherEcdsaSignature(String signature) {
    String hex = HexFormat.of().formatHex(Base64.getUrlDecoder().decode(signature));
    BigInteger order = ((ECPublicKey) EC.pair().getPublic()).getParams().getOrder();
    BigInteger other = order.subtract(new BigInteger(hex.substring(64), 16));
    byte[] bytes = HexFormat.of().parseHex(hex.substring(0, 64) + "%064x".formatted(other));
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  private int sendEverywhere(String value) {
    return ask("GET /", "Authorization: " + value, "X-Token: " + value, "Cookie: id=" + value)
        .status();
  }

  private void awaitFault(Log log, String cause) {
    clock.advance(Duration.ofMinutes(1));
    Await.until(cause, () -> !log.lines(cause).isEmpty());
  }

  private String jwks(String more) {
    return BY_PLAN
        + "jwt: { jwks: \"%s\", issuer: id, audience: shop%s }".formatted(issuer.url(), more);
  }

  private static String with(String claim) {
    return ANN.replace(EXP, claim + "," + (claim.startsWith("'exp'") ? "" : EXP));
  }

  private static String hmac(String claims) throws Exception {
    return Issuer.hmac(SECRET.getBytes(UTF_8), claims);
  }

  /** Whether the token's plan is believed. */
  private boolean counts(String token) {
    return isBelieved("Bearer " + token);
  }

  private boolean isBelieved(String authorization) {
    return "5000"
        .equals(ask("GET /", "Authorization: " + authorization).header("X-RateLimit-Limit"));
  }
}
