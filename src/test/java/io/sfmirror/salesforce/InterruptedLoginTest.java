package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.cli.Configs;
import io.sfmirror.config.Config;
import io.sfmirror.secret.Secrets;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A thread that reads for one object is interrupted when its rows are no longer wanted. It may be
 * logging in for all objects just then. No command can choose that moment, so this uses the client.
 */
class InterruptedLoginTest extends ScenarioTest {
  private Salesforce client;

  @BeforeEach
  void interruptALogin() {
    Secrets secrets = new Secrets();
    Config config = Configs.read(s.writeConfig(), Map.of(), secrets);
    client = new Salesforce(config.salesforce(), config.retries(), secrets, Map.of());
    client.now();
    s.simulator.logins().expireSessions();

    Thread reader = Thread.currentThread();
    CompletableFuture<Void> gaveUp = new CompletableFuture<>();

    s.before(
        first("token"),
        () -> {
          reader.interrupt();
          gaveUp.join();
        });
    try {
      assertThatThrownBy(client::now).hasMessageContaining("Stopped on request");
    } finally {
      gaveUp.complete(null);
    }
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void theNextCallLogsIn() {
    assertThat(client.now()).isEqualTo(Scenario.START);
  }

  @Test
  void theNextLoginMustStillLeadToTheSameOrg() {
    s.org.changeId("00D000000000002EAA");
    assertThatThrownBy(client::now).hasMessageContaining("--accept-org 00D000000000002EAA");
    assertThatThrownBy(client::now).hasMessageContaining("--accept-org 00D000000000002EAA");
  }
}
