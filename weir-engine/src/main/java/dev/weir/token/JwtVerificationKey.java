package dev.weir.token;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.crypto.ECDSAVerifier;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jose.util.Base64URL;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.EdECPublicKey;
import java.security.interfaces.RSAPublicKey;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * A key that verifies tokens. Its own type picks the verifier, never the token's header, so a
 * public key cannot be made to serve as a secret.
 *
 * @param id null if it matches any {@code kid}
 * @param algorithm null for any that its type allows
 */
record JwtVerificationKey(
    @Nullable String id, @Nullable String algorithm, java.security.Key material) {
  boolean fits(JWSHeader header) {
    JWSAlgorithm asked = header.getAlgorithm();
    return family().contains(asked)
        && (algorithm == null || algorithm.equals(asked.getName()))
        && (id == null || header.getKeyID() == null || id.equals(header.getKeyID()));
  }

  boolean signed(JWSObject token) {
    try {
      if (material instanceof SecretKey secret) {
        return token.verify(new MACVerifier(secret));
      } else if (material instanceof RSAPublicKey rsa) {
        return signedByRsa(rsa, token);
      } else if (material instanceof ECPublicKey ec) {
        return token.verify(new ECDSAVerifier(ec));
      }
      return material instanceof EdECPublicKey edwards && signedByEdwards(edwards, token);
    } catch (JOSEException | GeneralSecurityException misfit) {
      return false;
    }
  }

  /**
   * Whatever follows a signature of the key's length is ignored, as {@link LenientJwt} explains.
   */
  private static boolean signedByRsa(RSAPublicKey key, JWSObject token) throws JOSEException {
    int length = (key.getModulus().bitLength() + 7) / 8;
    String signature = LenientBase64.canonical(token.getSignature().toString(), 0, length);
    return new RSASSAVerifier(key)
        .verify(token.getHeader(), token.getSigningInput(), new Base64URL(signature));
  }

  /** Nimbus would need Tink for what the JDK has. */
  private static boolean signedByEdwards(EdECPublicKey key, JWSObject token)
      throws GeneralSecurityException {
    Signature signature = Signature.getInstance("Ed25519");
    signature.initVerify(key);
    signature.update(token.getSigningInput());
    return signature.verify(token.getSignature().decode());
  }

  private JWSAlgorithm.Family family() {
    if (material instanceof SecretKey) {
      return JWSAlgorithm.Family.HMAC_SHA;
    } else if (material instanceof RSAPublicKey) {
      return JWSAlgorithm.Family.RSA;
    }
    return material instanceof ECPublicKey ? JWSAlgorithm.Family.EC : JWSAlgorithm.Family.ED;
  }
}
