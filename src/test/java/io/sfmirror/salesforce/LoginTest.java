package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.first;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.RefusingProxy;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import io.sfmirror.threads.Threads;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest extends ScenarioTest {
  private static final KeyPair RSA_KEYS = newKeys("RSA", 2048);

  private OrgObject accounts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    s.insert(accounts, 12);
  }

  private void loginWith(String... keysAndValues) {
    s.salesforce.keySet().retainAll(List.of("url"));
    for (int i = 0; i < keysAndValues.length; i += 2) {
      s.salesforce.put(keysAndValues[i], keysAndValues[i + 1]);
    }
  }

  private void assertLoads() {
    s.load();
    s.assertMirrored(accounts);
  }

  @Test
  void password() {
    loginWith("username", Logins.USERNAME, "password", "p<&>ß'", "securityToken", "TOKEN");
    s.run("init").fails(Exit.SALESFORCE, "login() is disabled", "client credentials");
    s.simulator.logins().allowPassword("another");
    s.run("init").fails(Exit.SALESFORCE, "INVALID_LOGIN", "securityToken");
    assertThat(s.sent("login")).as("repeats would lock the user out").hasSize(1);
    s.simulator.logins().allowPassword("p<&>ß'TOKEN");
    assertLoads();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRIVATE KEY", "RSA PRIVATE KEY"})
  void jwtBearer(String form) throws Exception {
    KeyPair pair = RSA_KEYS;
    byte[] pkcs8 = pair.getPrivate().getEncoded();
    // PKCS#8 is PKCS#1 behind a header of 26 bytes.
    byte[] der = form.startsWith("RSA") ? Arrays.copyOfRange(pkcs8, 26, pkcs8.length) : pkcs8;
    loginWith(
        "clientId", Logins.CLIENT_ID, "username", Logins.USERNAME, "privateKeyFile", "server.key");
    s.write("server.key", "-----BEGIN CERTIFICATE-----");
    s.run("init").fails(Exit.USAGE, "server.key", "RSA private key");
    s.write("server.key", pem(form, der));
    s.run("init").fails(Exit.SALESFORCE, "pre-authorized");
    s.simulator.logins().allowJwt(pair.getPublic());
    s.salesforce.put("audience", "https://test.salesforce.com");
    s.run("init").fails(Exit.SALESFORCE, "Set audience");
    s.salesforce.remove("audience");
    assertLoads();
  }

  @Test
  void aKeyAsOtherToolsExportIt() throws Exception {
    KeyPair pair = RSA_KEYS;
    s.simulator.logins().allowJwt(pair.getPublic());
    // Windows appends the key's usage. Bytes 2 and 3 are the length of all that follows them.
    byte[] usage = HexFormat.of().parseHex("a00d300b0603551d0f310403020010");
    byte[] plain = pair.getPrivate().getEncoded();
    ByteBuffer key = ByteBuffer.allocate(plain.length + usage.length).put(plain).put(usage);
    key.putShort(2, (short) (key.capacity() - 4));
    s.write(
        "server.key",
        "Bag Attributes\n    friendlyName: sfmirror\n"
            + pem("CERTIFICATE", new byte[100])
            + pem("PRIVATE KEY", key.array())
            + pem("PUBLIC KEY", pair.getPublic().getEncoded()));
    loginWith(
        "clientId", Logins.CLIENT_ID, "username", Logins.USERNAME, "privateKeyFile", "server.key");
    assertLoads();
  }

  @Test
  void aKeyThatCannotSignIsRefusedBeforeAnyRequest() throws Exception {
    byte[] good = RSA_KEYS.getPrivate().getEncoded();
    loginWith(
        "clientId", Logins.CLIENT_ID, "username", Logins.USERNAME, "privateKeyFile", "server.key");
    for (String text :
        List.of(
            pem("PRIVATE KEY", newKeys("RSA", 1024).getPrivate().getEncoded()),
            pem("PRIVATE KEY", newKeys("EC", 256).getPrivate().getEncoded()),
            pem("PRIVATE KEY", Arrays.copyOf(good, 600)),
            pem("RSA PRIVATE KEY", new byte[3]),
            pem("ENCRYPTED PRIVATE KEY", good))) {
      s.write("server.key", text);
      s.run("init").fails(Exit.USAGE, "server.key", "unencrypted RSA private key of 2,048 bits");
      assertThat(s.requests).isEmpty();
    }
  }

  private static KeyPair newKeys(String algorithm, int bits) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
      generator.initialize(bits);
      return generator.generateKeyPair();
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  private static String pem(String form, byte[] der) {
    return "-----BEGIN %s-----\r\n%s\r\n-----END %s-----\r\n"
        .formatted(form, Base64.getMimeEncoder().encodeToString(der), form);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aRotatedRefreshTokenIsSavedBeforeItsSessionIsUsed() throws IOException {
    s.simulator.logins().allowRefreshToken("first-token", true);
    s.salesforce.putAll(Map.of("refreshToken", "first-token", "tokenFile", "missing/token"));
    s.run("init").fails(Exit.USAGE, "tokenFile", "writable");
    assertThat(s.sent("token")).as("the token was not spent").isEmpty();

    s.salesforce.put("tokenFile", "token");
    Path file = folder.resolve("token");
    AtomicBoolean saved = new AtomicBoolean();
    s.before(first("getServerTimestamp"), () -> saved.set(Files.exists(file)));
    assertLoads();
    assertThat(saved).isTrue();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    s.before(first("describeGlobal"), s.simulator.logins()::expireSessions);
    s.sync();
    s.sync();

    s.simulator.logins().allowRefreshToken("authorized-again", true);
    s.run("sync").fails(Exit.SALESFORCE, "revoked", "refreshToken");
    s.salesforce.put("refreshToken", "authorized-again");
    s.sync();
    s.sync();
  }

  @Test
  void aReadyToken() {
    loginWith("accessToken", s.simulator.logins().newSession());
    assertLoads();
    s.simulator.logins().expireSessions();
    s.run("sync").fails(Exit.SALESFORCE, "accessToken");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @DisabledOnOs(OS.WINDOWS)
  void theLoginOfTheSalesforceCli(boolean hidesToken) {
    s.salesforce.clear();
    s.salesforce.put("cliAlias", "my-org");
    s.run("init").fails(Exit.USAGE, "sf is not on the PATH");
    String token = s.simulator.logins().newSession();
    Path sf =
        s.write(
            "bin/sf",
            """
            #!/bin/sh
            case "$*" in
              'org display --target-org my-org --json')
                echo '{"status":0,"result":{"id":"%s","accessToken":"%s","instanceUrl":"%s"}}' ;;
              'org auth show-access-token --target-org my-org --json')
                echo '{"status":0,"result":{"accessToken":"%s"}}' ;;
              *) echo '{"status":1,"message":"No authorization information found"}' ;;
            esac
            """
                .formatted(
                    s.org.id(),
                    hidesToken ? "[REDACTED] Use another command" : token,
                    s.simulator.url(),
                    token));
    assertThat(sf.toFile().setExecutable(true)).isTrue();
    s.environment.put("PATH", sf.getParent().toString());
    assertLoads();
    s.salesforce.put("cliAlias", "other");
    s.run("sync").fails(Exit.SALESFORCE, "No authorization", "sf org login web");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aSalesforceCliThatHangsEndsWithTheLogin() throws Exception {
    s.salesforce.clear();
    s.salesforce.put("cliAlias", "my-org");
    // Reading a named pipe waits for a writer, and ends when the last writer has gone.
    Path alive = folder.resolve("alive");
    Path never = folder.resolve("never");
    assertThat(new ProcessBuilder("mkfifo", alive.toString(), never.toString()).start().waitFor())
        .isZero();
    Path sf =
        s.write(
            "bin/sf",
            """
            #!/bin/sh
            exec 3> '%s'
            cat '%s' &
            echo started >&3
            wait
            """
                .formatted(alive, never));
    assertThat(sf.toFile().setExecutable(true)).isTrue();
    s.environment.put("PATH", sf.getParent().toString());
    Thread command = Thread.currentThread();
    FutureTask<Integer> scriptAndChildGone =
        new FutureTask<>(
            () -> {
              try (BufferedReader pipe = Files.newBufferedReader(alive)) {
                pipe.readLine();
                command.interrupt();
                return pipe.read();
              }
            });
    Threads.daemon("stop", scriptAndChildGone).start();
    Result stopped = s.run("init");
    assertThat(Thread.interrupted()).isTrue();
    stopped.fails(Exit.POSTPONED, "Stopped on request");
    assertThat(scriptAndChildGone).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({
    "soap, queryMore",
    "soap, composite",
    "bulk, bulk.create",
    "bulk, bulk.status",
    "bulk, bulk.results"
  })
  void anExpiredSessionIsRenewedOnceForAllThreads(String api, String operation) {
    List<OrgObject> objects =
        IntStream.range(0, 4)
            .mapToObj(
                i -> s.org.define(Describes.object("Item" + i + "__c", "a0" + i, "Name:string:20")))
            .toList();
    objects.forEach(object -> s.insert(object, 12));
    s.top.put("objects", "'*__c'");
    s.defaults.put("api", api);
    s.org.limitPages(3);
    s.before(nth(2, operation), s.simulator.logins()::expireSessions);
    s.load();

    assertThat(s.sent("token")).hasSize(2);
    objects.forEach(s::assertMirrored);
  }

  @Test
  void renewalsAreCapped() {
    s.refuse(
        request -> !request.operation().equals("token"), "INVALID_SESSION_ID", "Illegal Session");
    s.run("init").fails(Exit.SALESFORCE, "JWT-based access tokens");
    assertThat(s.sent("token")).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "request not supported on this domain, My Domain",
    "no client credentials user enabled, Run As",
    "ip restricted, IP restrictions",
    "inactive user, Reactivate",
    "grant type not supported, Enable this OAuth flow"
  })
  void aKnownLoginErrorSaysWhatToChange(String description, String remedy) {
    s.tamper(
        (request, normal) ->
            Response.json(
                400,
                "{\"error\":\"invalid_grant\",\"error_description\":\"" + description + "\"}"));
    s.run("init").fails(Exit.SALESFORCE, description, remedy);
    assertThat(s.requests).hasSize(1);
  }

  @Test
  void anotherOrgIsRefusedUntilItIsAccepted() {
    assertLoads();
    String sandbox = "00D000000000002EAA";
    s.org.changeId(sandbox);
    s.org.advance(Duration.ofDays(-3));
    OrgObject refreshed = s.accounts("Added__c:int");
    refreshed.insert(Map.of("Name", "Same Id, older stamp"));
    for (String command : List.of("sync", "verify", "init")) {
      s.run(command).fails(Exit.SALESFORCE, "00D000000000001", "--accept-org " + sandbox);
    }
    s.run("sync", "--accept-org", "00D000000000003")
        .fails(Exit.SALESFORCE, "00D000000000003", sandbox);
    assertThat(s.db.count("{sf_account}")).isEqualTo(12);
    assertThat(s.db.columns("sf_account")).doesNotContain("added__c");
    s.sync("--accept-org", sandbox.substring(0, 15)).changes(updated(1), deleted(11));
    s.sync();
    s.assertMirrored(refreshed);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aTokenFileThatIsALinkStaysShared() throws IOException {
    s.simulator.logins().allowRefreshToken("first-token", true);
    Files.createSymbolicLink(folder.resolve("link"), s.write("shared", "first-token"));
    for (String file : List.of("link", "shared", "link")) {
      s.salesforce.put("tokenFile", file);
      s.sync("--create-missing");
    }
    assertThat(folder.resolve("link")).isSymbolicLink();
  }

  @Test
  void aStopInMidRefreshWaitsForTheNewToken() {
    s.simulator.logins().allowRefreshToken("first-token", true);
    s.salesforce.put("refreshToken", "first-token");
    s.before(first("token"), Thread.currentThread()::interrupt);
    Result stopped = s.run("init");
    assertThat(Thread.interrupted()).isTrue();
    stopped.fails(Exit.POSTPONED, "Stopped on request");
    assertLoads();
  }

  @Test
  void anExpiredPassword() {
    loginWith("username", Logins.USERNAME, "password", "a-password");
    s.simulator.logins().allowPassword("a-password");
    s.tamper(
        (request, normal) ->
            normal
                .get()
                .edited(xml -> xml.replace("<passwordExpired>false", "<passwordExpired>true")));
    s.run("init").fails(Exit.SALESFORCE, "password has expired");
  }

  @ParameterizedTest
  @ValueSource(strings = {"502", "407"})
  @Slow
  void httpsProxyAndNoProxyAreHonoured(String status) throws Exception {
    try (RefusingProxy proxy = new RefusingProxy(status)) {
      String host = "localhost:" + Scenario.closedPort();
      s.salesforce.put("url", host);
      s.top.put("retries", "0");
      s.environment.putAll(
          Map.of(
              "HTTPS_PROXY",
              "http://me:s3cret@127.0.0.1:" + proxy.port(),
              "no_proxy",
              "example.com, localhost"));
      s.run("init").fails(Exit.SALESFORCE, "Cannot connect to Salesforce at " + host);
      assertThat(proxy.request()).isNotDone();
      // In a process of its own, as the JDK decides once whether a tunnel may carry a password.
      s.environment.putAll(Map.of("no_proxy", "", "NO_PROXY", "example.com"));
      try (Child child = new Child(s.environment, s.arguments("init"))) {
        assertThat(child.finish()).isEqualTo(3);
        assertThat(child.lines().toString()).contains("the proxy", status).doesNotContain("s3cret");
      }
      assertThat(proxy.request().get())
          .contains("CONNECT " + host + " HTTP/1.1", "Proxy-Authorization: Basic bWU6czNjcmV0");
    }
  }
}
