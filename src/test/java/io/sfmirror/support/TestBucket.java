package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.URI;
import java.util.List;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A test's own folder in a bucket of the S3 server that SFMIRROR_TEST_S3 names, with its keys. */
public final class TestBucket implements AutoCloseable {
  private static final String BUCKET = "sfmirror-tests";

  private final S3AsyncClient s3;
  private final String prefix;
  private final String endpoint;
  private final String[] keys;

  /**
   * Gives the scenario its {@code s3} section. Without a server, the test is reported as skipped.
   */
  public TestBucket(Scenario s) {
    String server = System.getenv("SFMIRROR_TEST_S3");
    assumeTrue(server != null, "S3 was not run: it needs SFMIRROR_TEST_S3");
    URI uri = URI.create(server);
    endpoint = uri.getScheme() + "://" + uri.getHost() + ":" + uri.getPort();
    keys = uri.getUserInfo().split(":");
    prefix = s.schema + "/my files/";
    s3 =
        S3AsyncClient.builder()
            .endpointOverride(URI.create(endpoint))
            .region(Region.US_EAST_1)
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(keys[0], keys[1])))
            .build();
    // It fails if an earlier test has created it. Any other fault shows in the next request.
    s3.createBucket(create -> create.bucket(BUCKET)).exceptionally(exists -> null).join();
    assertThat(paths()).isEmpty();
    s.top.put("s3", section(keys[1]));
  }

  public String section(String secret) {
    return "{endpoint: '%s', accessKeyId: %s, secretAccessKey: %s}"
        .formatted(endpoint, keys[0], secret);
  }

  public String url() {
    return "s3://" + BUCKET + "/" + prefix;
  }

  /** Of all its files, relative to the folder. */
  public List<String> paths() {
    return s3.listObjectsV2(list -> list.bucket(BUCKET).prefix(prefix)).join().contents().stream()
        .map(S3Object::key)
        .map(key -> key.substring(prefix.length()))
        .toList();
  }

  public byte[] read(String path) {
    return s3.getObject(
            get -> get.bucket(BUCKET).key(prefix + path), AsyncResponseTransformer.toBytes())
        .join()
        .asByteArray();
  }

  public void delete(String path) {
    s3.deleteObject(delete -> delete.bucket(BUCKET).key(prefix + path)).join();
  }

  @Override
  public void close() {
    try (s3) {
      paths().forEach(this::delete);
    }
  }
}
