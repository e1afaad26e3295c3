package dev.weir.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactorTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ${U}                    | redis://redis             | at redis:6379; try redis://  | at ${U}; try redis://
          ${U}                    | redis://[fd00::5]:7000/1  | at [fd00::5]:7000 for 1 s    | at ${U} for 1 s
          ${U}                    | redis-sentinel://a,b:1#m  | at a:26379, b:1              | at ${U}, ${U}
          redis://:hunter2@${H}   | redis://:hunter2@db.lan   | at db.lan:6379               | at ${H}
          redis://:${P}@db.lan    | redis://:wrong@db.lan     | db.lan:6379: it is wrong     | db.lan:6379: it is wrong
          ${U:-redis://:pw@local} | redis://db.lan            | at db.lan:6379               | at ${U}
          ${U:-redis://local}     | redis://local             | at local:6379                | at local:6379
          redis://db.lan          | redis://db.lan            | at db.lan:6379               | at db.lan:6379
          ${U}                    | amqp://ann:pw@mq/shop     | vhost "shop" refuses "ann"   | vhost "${U}" refuses "${U}"
          ${U}                    | jdbc:postgresql://pg/shop | to pg:5432, not pg.lan, pgx  | to ${U}, not pg.lan, pgx
          ${U}                    | https://id.lan/keys?k=1   | No name matching id.lan.     | No name matching ${U}.
          """)
  void aMessageShowsTheReferenceForWhatCameFromTheEnvironment(
      String written, String value, String message, String shown) {
    EnvReferences references = new EnvReferences();
    references.hide(value, written);
    assertThat(Redactor.over(references, List.of(value)).over(message)).isEqualTo(shown);
  }
}
