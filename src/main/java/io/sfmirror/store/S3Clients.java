package io.sfmirror.store;

import io.sfmirror.config.S3Config;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3AsyncClientBuilder;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/**
 * The clients for one {@code s3} section. They have threads and connections, so all stores with the
 * same settings share them.
 *
 * @param plain makes one request for each operation
 * @param multipart uploads or copies a large file in parts
 */
record S3Clients(S3AsyncClient plain, S3AsyncClient multipart) {
  private static final Map<S3Config, S3Clients> SHARED = new ConcurrentHashMap<>();

  static S3Clients of(S3Config config) {
    return SHARED.computeIfAbsent(config, S3Clients::create);
  }

  private static S3Clients create(S3Config config) {
    AwsCredentialsProvider credentials = credentialsOf(config);
    return new S3Clients(
        s3(config, credentials).build(), s3(config, credentials).multipartEnabled(true).build());
  }

  private static S3AsyncClientBuilder s3(S3Config config, AwsCredentialsProvider credentials) {
    S3AsyncClientBuilder client = atServer(S3AsyncClient.builder(), config, credentials);
    if (config.endpoint() != null) {
      // Other servers seldom have a host name for each bucket, or Amazon's newer checksums.
      client
          .forcePathStyle(true)
          .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
          .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    }
    return client;
  }

  private static AwsCredentialsProvider credentialsOf(S3Config config) {
    AwsCredentialsProvider own =
        config.secretAccessKey() == null
            ? DefaultCredentialsProvider.builder().build()
            : StaticCredentialsProvider.create(
                AwsBasicCredentials.create(
                    config.accessKeyId(), config.secretAccessKey().reveal()));
    if (config.roleArn() == null) {
      return own;
    }
    return StsAssumeRoleCredentialsProvider.builder()
        .stsClient(atServer(StsClient.builder(), config, own).build())
        .refreshRequest(
            role ->
                role.roleArn(config.roleArn())
                    .externalId(config.externalId())
                    .roleSessionName("sfmirror"))
        .build();
  }

  private static <B extends AwsClientBuilder<B, ?>> B atServer(
      B client, S3Config config, AwsCredentialsProvider credentials) {
    if (config.endpoint() != null) {
      client.endpointOverride(config.endpoint()).region(Region.US_EAST_1);
    }
    if (config.region() != null) {
      client.region(Region.of(config.region()));
    }
    return client.credentialsProvider(credentials);
  }
}
