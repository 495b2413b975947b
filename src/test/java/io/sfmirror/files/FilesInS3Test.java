package io.sfmirror.files;

import static io.sfmirror.support.Count.inserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.RandomBytes;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestBucket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code blobs} with an s3:// URL. */
class FilesInS3Test extends ScenarioTest {
  private TestBucket bucket;
  private FilesOnDisk files;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    bucket = new TestBucket(s);
    files = new FilesOnDisk(s);
    ids = files.upload(3);
    s.defaults.put("blobs", bucket.url());
  }

  @AfterEach
  void emptyBucket() {
    if (bucket != null) {
      bucket.close();
    }
  }

  private String textOf(String id) {
    return new String(bucket.read(files.pathOf(id)), UTF_8);
  }

  private void assertHasJustTheRowsFiles() {
    List<String> expected =
        new ArrayList<>(s.db.column("SELECT [versiondata] FROM {sf_contentversion}"));
    expected.add("ContentVersion/.table");
    assertThat(bucket.paths()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void filesAreStoredReplacedCheckedAndRemoved() {
    // Large enough to go up in parts.
    String large = files.org.upload("large", RandomBytes.file(20 << 20, 1));
    s.load();
    assertThat(textOf(ids.get(0))).isEqualTo("File 0");
    assertThat(bucket.read(files.pathOf(large))).hasSize(20 << 20);
    assertHasJustTheRowsFiles();
    s.json("verify", "--deep").exits(Exit.OK);

    files.org.replace(ids.get(0), FileBody.of("Replaced"));
    files.org.deleteDocument(files.org.documentOf(ids.get(1)));
    s.load();
    assertThat(files.downloaded()).containsExactly(ids.get(0));
    assertThat(textOf(ids.get(0))).isEqualTo("Replaced");
    assertHasJustTheRowsFiles();

    bucket.delete(files.pathOf(ids.get(2)));
    assertThat(s.json("verify", "--deep", "--repair").exits(Exit.OK).number("files")).isEqualTo(1);
    assertThat(textOf(ids.get(2))).isEqualTo("File 2");

    s.defaults.remove("blobs");
    s.json("erase", "ContentVersion", ids.get(2)).exits(Exit.OK);
    assertHasJustTheRowsFiles();
  }

  @Test
  void aWrongKeyOrBucketIsNamedAndLosesNoRow() {
    String working = s.top.put("s3", bucket.section("not-the-secret-key"));
    assertThat(s.run("check").exits(Exit.PARTIAL).out())
        .contains("Files cannot be stored in s3://")
        .doesNotContain("not-the-secret-key");
    s.run("sync", "--create-missing").fails(Exit.PARTIAL, "s3://", "Forbidden");

    s.top.put("s3", working);
    s.defaults.put("blobs", "s3://no-such-bucket/files");
    assertThat(s.run("check").exits(Exit.PARTIAL).out())
        .contains("s3://no-such-bucket/files", "bucket does not exist");

    s.defaults.put("blobs", bucket.url());
    s.load();
    assertHasJustTheRowsFiles();
  }

  @Test
  void rowsGoOnWhileTheBucketRefusesAndTheirFilesFollow() {
    s.passHours(1);
    s.load();
    String working = s.top.put("s3", bucket.section("not-the-secret-key"));
    s.run("sync").fails(Exit.PARTIAL, "s3://", "Status Code: 403");
    files.upload(1);

    s.json("sync").exits(Exit.PARTIAL).changes(inserted(1));

    s.top.put("s3", working);
    assertThat(s.sync().first().at("/files/downloaded").asInt()).isEqualTo(1);
    assertHasJustTheRowsFiles();
  }
}
