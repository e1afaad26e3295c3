package dev.weir.gateway.tls;

import dev.weir.loader.LoadedPolicy;
import dev.weir.policy.PolicyProblem;
import dev.weir.policy.TlsSettings;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What is wrong with the certificate files that a policy names, each at its line. */
public record CertificateCheck(List<PolicyProblem> errors, List<PolicyProblem> warnings) {
  public static CertificateCheck of(LoadedPolicy loaded, Instant now) {
    CertificateCheck check = new CertificateCheck(new ArrayList<>(), new ArrayList<>());
    PolicyTlsFiles needs = PolicyTlsFiles.of(loaded.policy());
    for (TlsSettings.CertificateAndKey pair : needs.pairs()) {
      try {
        new KeyAndCertificateChain(pair, TlsFileSnapshot.of(List.of(pair.cert(), pair.key())))
            .checkDates(now, (file, fault) -> check.warnings.add(loaded.about(file, fault)));
      } catch (BadTlsFileException e) {
        check.errors.add(loaded.about(e.file, e.fault));
      }
    }
    for (Path ca : needs.authorities()) {
      try {
        new PemFile(ca, TlsFileSnapshot.of(List.of(ca))).certificates();
      } catch (BadTlsFileException e) {
        check.errors.add(loaded.about(e.file, e.fault));
      }
    }
    return check;
  }
}
