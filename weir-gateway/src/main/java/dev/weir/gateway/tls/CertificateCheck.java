package dev.weir.gateway.tls;

import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.Problem;
import dev.weir.policy.Tls;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What is wrong with the certificate files that a policy names, each at its line. */
public record CertificateCheck(List<Problem> errors, List<Problem> warnings) {
  public static CertificateCheck of(LoadedPolicy loaded, Instant now) {
    CertificateCheck check = new CertificateCheck(new ArrayList<>(), new ArrayList<>());
    Needs needs = Needs.of(loaded.policy());
    for (Tls.Pair pair : needs.pairs()) {
      try {
        new Identity(pair, Snapshot.of(List.of(pair.cert(), pair.key())))
            .checkDates(now, (file, fault) -> check.warnings.add(loaded.about(file, fault)));
      } catch (BadFileException e) {
        check.errors.add(loaded.about(e.file, e.fault));
      }
    }
    for (Path ca : needs.authorities()) {
      try {
        new Pem(ca, Snapshot.of(List.of(ca))).certificates();
      } catch (BadFileException e) {
        check.errors.add(loaded.about(e.file, e.fault));
      }
    }
    return check;
  }
}
