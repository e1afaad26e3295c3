package dev.weir.gateway.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.Authority.Leaf;
import dev.weir.gateway.kit.Program;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.PolicyProblem;
import dev.weir.policy.TlsSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as OpenSSL and people leave them. Each case starts from a good pair, c and k. */
class CertificateFilesTest {
  private static final String SIGN = " && openssl req -x509 -key k -subj /CN=Shop.test -out c";

  @TempDir Path folder;

  @BeforeEach
  void issue() throws IOException {
    Leaf leaf = new Authority(folder).intermediate().issue("shop.test");
    Files.move(leaf.cert(), folder.resolve("c"));
    Files.move(leaf.key(), folder.resolve("k"));
  }

  private void shell(String script) {
    Program run = Program.run(List.of("sh", "-c", "cd '" + folder + "' && " + script));
    assertThat(run.exit()).as(run.output()).isZero();
  }

  private CertificateCheck check(String tls, Instant now) throws PolicyException {
    String text = "routes: { a: { to: 'http://a' } }\nlisten:\n  address: 1\n  tls: " + tls;
    String name = folder.resolve("weir.yaml").toString();
    return CertificateCheck.of(PolicyLoader.load(text, name, variable -> "k"), now);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "openssl genrsa -traditional -out k 2048" + SIGN,
        "openssl ecparam -genkey -name secp384r1 -out k" + SIGN,
        "openssl ecparam -genkey -name prime256v1 | openssl ec -no_public -out k" + SIGN,
        "openssl genrsa -out k 2048" + SIGN,
        "openssl ecparam -genkey -name secp521r1 -out k" + SIGN,
        "openssl ecparam -genkey -name prime256v1 | openssl ec -conv_form compressed -out k && openssl ec -in k -conv_form uncompressed | openssl req -x509 -key /dev/stdin -subj /CN=Shop.test -out c",
        "openssl req -x509 -key k -multivalue-rdn -subj '/O=A, B/OU=C+CN=Shop.test' -out c",
        "openssl x509 -in c -trustout -addtrust serverAuth -out t && mv t c",
        "sed -i 's/ CERTIFICATE/ X509 CERTIFICATE/' c",
        "openssl req -new -key k -subj /CN=x >> c && openssl pkey -in k -pubout >> c",
        "cat k c > both && cp both c && cp both k",
        "sed -i 's/$/\\r/' c k",
        "sed -i 's/^/  /' c k",
        "sed -i '1s/^/\\xef\\xbb\\xbf/' c k",
        "printf %s \"$(cat c)\" > both && cat k >> both && cp both c && cp both k",
        "openssl pkcs12 -export -in c -inkey k -passout pass: -out p"
            + " && openssl pkcs12 -in p -passin pass: -nodes -out c && cp c k",
        "truncate -s 4194304 c",
        "openssl x509 -in c -text > leaf && cat ca*.pem c leaf > all && mv all c"
      })
  void aPairLoadsAsItIsFound(String script) throws IOException {
    shell(script);
    TlsSettings.CertificateAndKey pair =
        new TlsSettings.CertificateAndKey(folder.resolve("c"), folder.resolve("k"));

    KeyAndCertificateChain identity =
        new KeyAndCertificateChain(pair, TlsFileSnapshot.of(List.of(pair.cert(), pair.key())));

    assertThat(ListenerCertificate.of(identity).names()).containsExactly("shop.test");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          rm c | 16 | cert: 'c' does not exist
          rm k; mkdir k | 24 | key: '${K}' is not a regular file
          truncate -s 4194305 c | 16 | cert: 'c' is larger than 4MB
          : > k | 24 | key: '${K}' is empty
          mv c t; mv k c; mv t k | 16 | cert: 'c' holds a private key but no certificate; are 'cert' and 'key' swapped?
          cp c k | 24 | key: '${K}' holds no private key
          openssl ecparam -genkey -name prime256v1 -out k | 24 | key: '${K}' holds a key that does not match the certificate of CN=shop.test
          openssl genrsa -out k 2048 | 24 | key: '${K}' holds a key that does not match
          openssl pkey -in k -aes128 -passout pass:abcd -out t; mv t k | 24 | key: '${K}' holds an encrypted key
          openssl ec -in k -aes128 -passout pass:abcd -out t; mv t k | 24 | key: '${K}' holds an encrypted key
          openssl genpkey -algorithm ed25519 -out k | 24 | key: '${K}' holds a key of type
          openssl dsaparam -genkey -noout -out t 1024; openssl dsa -in t -out k | 24 | key: '${K}' holds a key of type DSA
          openssl ec -in k -out t; sed 3d t > k | 24 | key: '${K}' has a PEM block that is cut short
          openssl genrsa -traditional 2048 > t; sed 3d t > k | 24 | key: '${K}' has a PEM block that is cut short
          sed -i '3s/^./!/' c | 16 | cert: 'c' has a PEM block that is cut short, damaged
          openssl x509 -in c -outform der -out t; mv t c | 16 | cert: 'c' is not PEM text
          head -c 900 c > t; mv t c | 16 | cert: 'c' has a PEM block that is cut short
          """)
  void aBadFileIsAnErrorAtItsKey(String script, int column, String cause) throws PolicyException {
    shell(script);

    List<PolicyProblem> errors = check("{ cert: c, key: '${K}' }", Instant.now()).errors();

    assertThat(errors).hasSize(1);
    assertThat(errors.get(0).toString()).contains("weir.yaml:4:" + column + ": " + cause);
  }

  @Test
  void aDamagedEcKeyIsReadOrRefusedAndNothingElse() throws Exception {
    shell("openssl ec -in k -outform der -out der");
    byte[] good = Files.readAllBytes(folder.resolve("der"));
    assertThat(PrivateKeyDecoder.sec1(good).getAlgorithm()).isEqualTo("EC");

    for (int at = 0; at < good.length; at++) {
      byte[] cut = Arrays.copyOf(good, at);
      assertThatThrownBy(() -> PrivateKeyDecoder.sec1(cut))
          .isInstanceOf(GeneralSecurityException.class);
      for (int value : new int[] {0, 0x7f, 0x80, 0x84, 0xff}) {
        byte[] changed = good.clone();
        changed[at] = (byte) value;
        assertThat(catchThrowable(() -> PrivateKeyDecoder.sec1(changed)))
            .matches(e -> e == null || e instanceof GeneralSecurityException);
      }
    }
  }

  @Test
  void anExpiredCertificateIsOnlyAWarning() throws PolicyException {
    CertificateCheck check = check("{ cert: c, key: k }", Instant.parse("2101-01-01T00:00:00Z"));

    assertThat(check.errors()).isEmpty();
    assertThat(check.warnings())
        .extracting(PolicyProblem::cause)
        .containsExactly("cert: 'c' holds a certificate that expired at 2100-01-01T00:00:00Z");
  }

  @Test
  void aKeyPastedInPlaceOfItsPathIsNeverShown() throws IOException {
    String key = Files.readString(folder.resolve("k")).replace("\n", "\\n");

    assertThatThrownBy(() -> check("{ cert: c, key: \"" + key + "\" }", Instant.now()))
        .hasMessageEndingWith("4:24: key: expected a file's path, not its content");
  }
}
