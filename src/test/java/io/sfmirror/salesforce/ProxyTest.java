package io.sfmirror.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A proxy that expects something other than plain HTTP must never be sent its password. */
class ProxyTest extends ScenarioTest {
  private final String httpsHost = "localhost:" + Scenario.closedPort();
  private ServerSocketChannel proxy;

  @BeforeEach
  void listen() throws IOException {
    proxy = ServerSocketChannel.open();
    proxy.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0));
    proxy.configureBlocking(false);
    s.top.put("retries", "0");
  }

  @AfterEach
  void assertNobodyConnected() throws IOException {
    try (ServerSocketChannel listening = proxy) {
      assertThat(listening.accept()).as("a connection to the proxy").isNull();
    }
  }

  private void useProxy(String scheme) {
    s.environment.put(
        "HTTPS_PROXY", scheme + "://me:s3cret@127.0.0.1:" + proxy.socket().getLocalPort());
  }

  @ParameterizedTest
  @ValueSource(strings = {"https", "httpS", "http2"})
  void anotherSchemeThanHttpIsRefused(String scheme) {
    useProxy(scheme);
    s.salesforce.put("url", httpsHost);
    // The proxy never answers, so a client that did connect must not wait long.
    s.salesforce.put("readTimeout", "1s");
    Result result =
        s.run("init", "--json").fails(Exit.USAGE, scheme + "://", "http://host:port", "NO_PROXY");
    assertThat(result.out() + result.err()).doesNotContain("s3cret");
  }

  @Test
  void itDoesNotMatterForAnExemptHost() {
    useProxy("https");
    s.salesforce.put("url", httpsHost);
    s.environment.put("NO_PROXY", "localhost");
    s.run("init").fails(Exit.SALESFORCE, "Cannot connect to Salesforce at " + httpsHost);
  }

  @Test
  void itDoesNotMatterForTheSimulator() {
    useProxy("https");
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.load();
    s.assertMirrored(accounts);
  }
}
