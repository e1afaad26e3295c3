package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Setting;
import dev.weir.plugin.Settings;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Requires a header of {@code sha256=} and the body's HMAC in hex, as webhook senders write it. */
public final class SignatureCheck implements FilterFactory {
  private static final String ALGORITHM = "HmacSHA256";
  private static final Setting<SecretKeySpec> SECRET =
      Setting.secret("secret", "The key that the sender signs with.")
          .map(text -> new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM));
  private static final Setting<String> HEADER =
      Setting.text("header", "The header that holds the signature.").orElse("X-Signature");

  @Override
  public String name() {
    return "signature";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(SECRET, HEADER);
  }

  @Override
  public Filter create(Settings settings) throws GeneralSecurityException {
    Check check = new Check(settings.get(SECRET), settings.get(HEADER));
    // The first use loads the JDK's provider, which is too slow for an event loop.
    check.sign(new byte[0]);
    return check;
  }

  private record Check(SecretKeySpec key, String header) implements Filter {
    private static final Action REJECT = Action.respond(401, "The signature is missing or wrong.");

    @Override
    public Action onRequest(FilterContext context) {
      String given = context.request().headers().get(header);
      if (given == null) {
        return REJECT;
      }
      // MessageDigest.isEqual takes the same time wherever the difference is.
      return Action.readBody(
          body ->
              MessageDigest.isEqual(sign(body), given.getBytes(UTF_8)) ? Action.CONTINUE : REJECT);
    }

    byte[] sign(byte[] body) throws GeneralSecurityException {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return ("sha256=" + HexFormat.of().formatHex(mac.doFinal(body))).getBytes(UTF_8);
    }
  }
}
