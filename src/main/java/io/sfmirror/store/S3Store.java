package io.sfmirror.store;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.StoreLocation;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.rows.Batches;
import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Files in a bucket of Amazon S3, or of a server that has its API. */
public final class S3Store implements FileStore {
  private static final int MOVES_AT_ONCE = 16;

  private final StoreLocation location;
  private final String bucket;
  // Empty, or ends with a slash.
  private final String prefix;

  public S3Store(StoreLocation location) {
    String[] bucketAndFolder = location.text().substring("s3://".length()).split("/", 2);
    this.location = location;
    this.bucket = bucketAndFolder[0];
    this.prefix = bucketAndFolder.length == 1 ? "" : bucketAndFolder[1] + "/";
    UploadFiles.removeLeftoversOnce();
  }

  private S3Clients clients() {
    return S3Clients.of(location.s3());
  }

  /** Makes a request and waits for its result. */
  private <T> T send(Function<S3AsyncClient, CompletableFuture<T>> request) throws IOException {
    try {
      return request.apply(clients().plain()).get();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    } catch (ExecutionException e) {
      throw new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e.getCause());
    } catch (SdkException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public String fullName(String path) {
    return location.text() + "/" + path;
  }

  @Override
  public boolean hasFolder(String folder) throws IOException {
    return !send(s3 ->
            s3.listObjectsV2(list -> list.bucket(bucket).prefix(prefix + folder + "/").maxKeys(1)))
        .contents()
        .isEmpty();
  }

  @Override
  public void createFolder(String folder) {
    // A bucket has no folders, only names with slashes in them.
  }

  /** Listing finds a missing bucket and wrong credentials, but not a missing right to write. */
  @Override
  public void requireWritable(String folder) throws IOException {
    hasFolder(folder);
  }

  /** It takes each step that a real file takes. */
  @Override
  public void tryWriting(String folder) throws IOException {
    requireWritable(folder);
    // Beside the folder, as a file that a kill leaves in it would make a lost folder seem to exist.
    String draft = folder + ".check-" + Hashes.random();
    String moved = draft + "-moved";
    write(draft, local -> Files.writeString(local, "A test by sfmirror check"));
    try {
      move(Map.of(draft, moved));
    } finally {
      delete(draft);
      delete(moved);
    }
  }

  @Override
  public List<String> list(String folder) throws IOException {
    String start = prefix + folder + "/";
    List<String> keys = new ArrayList<>();
    send(
        s3 ->
            s3.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(start).delimiter("/"))
                .subscribe(
                    page -> {
                      page.contents().forEach(file -> keys.add(file.key()));
                      page.commonPrefixes().forEach(inner -> keys.add(inner.prefix()));
                    }));
    return keys.stream()
        .map(key -> key.substring(start.length()).replace("/", ""))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  @Override
  public List<String> listAll(String folder) throws IOException {
    List<String> paths = new ArrayList<>();
    send(
        s3 ->
            s3.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix + folder + "/"))
                .contents()
                .subscribe(file -> paths.add(file.key().substring(prefix.length()))));
    return paths;
  }

  @Override
  public OptionalLong size(String path) throws IOException {
    try {
      return OptionalLong.of(
          send(s3 -> s3.headObject(head -> head.bucket(bucket).key(prefix + path)))
              .contentLength());
    } catch (IOException e) {
      if (e.getCause() instanceof NoSuchKeyException) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }

  @Override
  public InputStream open(String path) throws IOException {
    return send(
        s3 ->
            s3.getObject(
                get -> get.bucket(bucket).key(prefix + path),
                AsyncResponseTransformer.toBlockingInputStream()));
  }

  @Override
  public void write(String path, Contents contents) throws IOException {
    Path local = UploadFiles.create();
    try {
      contents.writeTo(local);
      // One request can carry 5 GB at most, and a file in Salesforce can be larger.
      send(
          s3 ->
              clients().multipart().putObject(put -> put.bucket(bucket).key(prefix + path), local));
    } finally {
      Files.deleteIfExists(local);
    }
  }

  @Override
  public void move(Map<String, String> newPaths) throws IOException {
    for (List<Map.Entry<String, String>> moves :
        Batches.of(List.copyOf(newPaths.entrySet()), MOVES_AT_ONCE)) {
      send(
          s3 ->
              CompletableFuture.allOf(
                  moves.stream()
                      .map(
                          move ->
                              copyAndDelete(s3, prefix + move.getKey(), prefix + move.getValue()))
                      .toArray(CompletableFuture<?>[]::new)));
    }
  }

  /** S3 cannot rename, but its copy appears in one step. */
  private CompletableFuture<?> copyAndDelete(S3AsyncClient s3, String from, String to) {
    CopyObjectRequest copy =
        CopyObjectRequest.builder()
            .sourceBucket(bucket)
            .sourceKey(from)
            .destinationBucket(bucket)
            .destinationKey(to)
            .build();
    // Google Cloud Storage cannot copy in parts, and Amazon cannot copy over 5 GB in any other way.
    return s3.copyObject(copy)
        .exceptionallyCompose(
            failure ->
                isTooLargeToCopy(failure)
                    ? clients().multipart().copyObject(copy)
                    : CompletableFuture.failedFuture(failure))
        .thenCompose(copied -> s3.deleteObject(delete -> delete.bucket(bucket).key(from)));
  }

  private static boolean isTooLargeToCopy(Throwable failure) {
    return requireNonNullElse(failure.getCause(), failure) instanceof S3Exception refusal
        && refusal.awsErrorDetails() != null
        && Set.of("InvalidRequest", "EntityTooLarge")
            .contains(String.valueOf(refusal.awsErrorDetails().errorCode()));
  }

  @Override
  public void delete(String path) throws IOException {
    send(s3 -> s3.deleteObject(delete -> delete.bucket(bucket).key(prefix + path)));
  }
}
