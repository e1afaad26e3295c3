package dev.weir.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.MACSigner;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.loader.PolicyLoader;
import dev.weir.schedule.Scheduler;
import dev.weir.time.FakeClock;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class TokenFloodTest {
  private static final String SECRET = "0123456789abcdef0123456789abcdef";

  private final Thread test = Thread.currentThread();
  private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();

  /** Holds each verifying thread as it hands over its result, so that the queue fills. */
  private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  private final Scheduler scheduler =
      new Scheduler() {
        @Override
        public long nanos() {
          return 0;
        }

        @Override
        public void execute(Runnable step) {
          if (Thread.currentThread() != test) {
            gate.join();
          }
          steps.add(step);
        }

        @Override
        public ScheduledTask schedule(Runnable step, long atNanos) {
          throw new AssertionError("nothing waits");
        }
      };

  @Test
  void aFloodEarnsNoPassAndLeavesGoodClientsOnTheirOwnKeys() throws Exception {
    String policy =
        Door.limits("user: { per: 'claim:sub', rate: 5/h, missing: skip }")
            + "jwt: { secret: %s, issuer: any, audience: any, require_exp: false }"
                .formatted(SECRET);
    CompiledPolicy compiled =
        new Engine(new FakeClock()).apply(PolicyLoader.load(policy, "p", name -> null).policy());
    assertThat(decide(send(compiled, token("ann"), "10.0.0.1")).decision().remainingAt(0))
        .isEqualTo(4);

    gate = new CompletableFuture<>();
    Ticket last = null;
    for (int i = 0; i < 3000 || steps.isEmpty(); i++) {
      last = send(compiled, "eyJhbGciOiJIUzI1NiJ9.junk." + i, "10.0.0.1");
    }
    while (decideNow(last) == Ticket.NextAction.PENDING) {
      last = send(compiled, token("mallory"), "10.0.0.1");
    }
    assertThat(last.decision().reason()).isEqualTo(RefusalReason.TOKENS_BUSY);
    assertThat(last.decision().retryAfterSeconds()).isEqualTo(1);
    assertThat(send(compiled, token("ann"), "10.0.0.1").decision().remainingAt(0)).isEqualTo(3);

    Ticket gone = send(compiled, token("bob"), "10.0.0.2");
    Ticket newcomer = send(compiled, token("bob"), "10.0.0.2");
    gone.finish(0, 0);
    gate.complete(null);
    assertThat(decide(newcomer).decision().remainingAt(0)).isEqualTo(4);
    assertThat(gone.advance(0)).isEqualTo(Ticket.NextAction.PENDING);
  }

  private Ticket send(CompiledPolicy compiled, String token, String address) {
    Ticket ticket =
        compiled
            .admission()
            .open(Door.get("/", "authorization:" + token).from(address), scheduler, () -> {});
    ticket.advance(0);
    return ticket;
  }

  private Ticket.NextAction decideNow(Ticket ticket) {
    for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
      step.run();
    }
    return ticket.advance(0);
  }

  private Ticket decide(Ticket ticket) throws InterruptedException {
    while (ticket.advance(0) == Ticket.NextAction.PENDING) {
      steps.take().run();
    }
    return ticket;
  }

  private static String token(String subject) throws Exception {
    JWSObject token =
        new JWSObject(
            new JWSHeader(JWSAlgorithm.HS256), new Payload("{\"sub\":\"" + subject + "\"}"));
    token.sign(new MACSigner(SECRET));
    return token.serialize();
  }
}
