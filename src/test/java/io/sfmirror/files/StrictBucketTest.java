package io.sfmirror.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.RandomBytes;
import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import io.sfmirror.support.StrictBucket;
import io.sfmirror.support.StrictBucket.Copying;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What differs between the providers of buckets, and between the ways to get credentials. */
class StrictBucketTest extends ScenarioTest {
  private static final String ROLE = "arn:aws:iam::123456789012:role/files";

  private StrictBucket bucket;
  private FilesOnDisk files;
  private String id;

  @BeforeEach
  void fillOrg() throws IOException {
    bucket = new StrictBucket();
    files = new FilesOnDisk(s);
    id = files.upload(1).get(0);
    s.defaults.put("blobs", "s3://bucket");
    useS3("accessKeyId: key, secretAccessKey: the-secret-key");
  }

  private void useS3(String keys) {
    s.top.put("s3", "{endpoint: '%s', %s}".formatted(bucket.endpoint(), keys));
  }

  @AfterEach
  void closeBucket() {
    bucket.close();
  }

  private void assertStored() {
    assertThat(bucket.files.get(files.pathOf(id))).asString().isEqualTo("File 0");
  }

  private void syncInChild(Map<String, String> environment) throws IOException {
    try (Child child = new Child(environment, s.arguments("sync", "--create-missing"))) {
      assertThat(child.finish()).as("%s", child.lines()).isEqualTo(Exit.OK);
    }
    assertStored();
  }

  @ParameterizedTest
  @EnumSource
  void aLargeBodyIsFetchedOnceAndMovedInAWayThatTheServerHas(Copying copying) {
    bucket.copying = copying;
    String large = files.org.upload("large", RandomBytes.file(9 << 20, 1));

    s.load();

    assertThat(files.downloaded()).containsExactlyInAnyOrder(id, large);
    assertThat(bucket.files.keySet())
        .containsExactlyInAnyOrder("ContentVersion/.table", files.pathOf(id), files.pathOf(large));
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void checkTriesAWriteAndLeavesNothing() {
    s.run("check").exits(Exit.OK);
    assertThat(bucket.files).isEmpty();

    bucket.isReadOnly = true;
    assertThat(s.run("check").exits(Exit.PARTIAL).out())
        .contains("Files cannot be stored in s3://bucket", "AccessDenied");
  }

  @Test
  void aRoleInTheConfigIsAssumed() {
    bucket.allowedKey = StrictBucket.KEY_OF_ROLE;
    s.run("check").exits(Exit.PARTIAL);
    useS3(
        "accessKeyId: key, secretAccessKey: the-secret-key, externalId: ours, roleArn: '"
            + ROLE
            + "'");

    s.load();

    assertStored();
    assertThat(bucket.rolesAskedFor)
        .singleElement()
        .satisfies(
            form ->
                assertThat(form)
                    .containsEntry("RoleArn", ROLE)
                    .containsEntry("ExternalId", "ours"));
  }

  @Test
  void aRoleThatIsNoArnOrIsMissingIsRefused() {
    useS3("roleArn: files");
    s.run("sync").fails(Exit.USAGE, "roleArn", "arn:aws:iam::");
    useS3("externalId: ours");
    s.run("sync").fails(Exit.USAGE, "Add s3.roleArn");
  }

  private Map<String, String> withOnlyOurRoleService(Map<String, String> variables) {
    bucket.allowedKey = StrictBucket.KEY_OF_ROLE;
    useS3("region: eu-west-1");
    Map<String, String> all = new HashMap<>(variables);
    all.putAll(Map.of("AWS_ENDPOINT_URL_STS", bucket.endpoint(), "AWS_REGION", "eu-west-1"));
    return all;
  }

  @Test
  @Slow
  void theWebIdentityOfAPodIsUsed() throws IOException {
    String token = s.write("token", "of-the-pod").toString();

    syncInChild(
        withOnlyOurRoleService(Map.of("AWS_ROLE_ARN", ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE", token)));

    assertThat(bucket.rolesAskedFor.get(0)).containsEntry("WebIdentityToken", "of-the-pod");
  }

  @Test
  @Slow
  void theRoleOfAProfileIsAssumed() throws IOException {
    Path profiles =
        s.write(
            "profiles",
            """
            [profile files]
            role_arn = %s
            source_profile = own
            [profile own]
            aws_access_key_id = key
            aws_secret_access_key = the-secret-key
            """
                .formatted(ROLE));

    syncInChild(
        withOnlyOurRoleService(
            Map.of("AWS_PROFILE", "files", "AWS_CONFIG_FILE", profiles.toString())));

    assertThat(bucket.rolesAskedFor.get(0)).containsEntry("Action", "AssumeRole");
  }

  /** No name has a process's id, which another container could not look up. */
  @Test
  @Slow
  void theUploadsOfAKilledRunAreRemovedAndThoseOfALiveOneStay() throws IOException {
    s.write("tmp/sfmirror-uploads-1.lock", "");
    s.write("tmp/sfmirror-uploads-1.lock-7", "Half");
    Path lock = s.write("tmp/sfmirror-uploads-2.lock", "");
    Path inUse = s.write("tmp/sfmirror-uploads-2.lock-7", "Half");

    try (FileChannel held = FileChannel.open(lock, StandardOpenOption.WRITE)) {
      held.lock();
      syncInChild(Map.of("TMPDIR", lock.getParent().toString()));
    }

    try (Stream<Path> all = Files.list(lock.getParent())) {
      assertThat(all).containsExactlyInAnyOrder(lock, inUse);
    }
  }
}
