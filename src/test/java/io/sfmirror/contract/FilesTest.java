package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.FilesOnDisk.bodyOf;
import static io.sfmirror.support.FilesOnDisk.count;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.FileBody;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.Result;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code blobs} stores, and when. */
class FilesTest extends ContractTest {
  private FilesOnDisk files;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    files = new FilesOnDisk(s);
    ids = files.upload(4);
  }

  @Test
  void aBodyIsFetchedOnceAndAgainWhenItChanges() {
    s.top.put("objects", "[ContentVersion, Attachment]");
    s.defaults.put("largeExtract", "3");
    String link = files.org.addWebLink("https://example.com");
    String attachment = files.org.attach("a.txt", files.account, FileBody.of("One"));

    assertThat(count(s.load(), "downloaded")).isEqualTo(4);
    assertThat(files.pathOf(ids.get(0)))
        .matches("ContentVersion/[0-9a-f]{2}/[0-9a-f]{2}/" + ids.get(0) + "\\.VersionData");
    assertThat(files.textOf(ids.get(0))).isEqualTo("File 0");
    assertThat(files.pathOf(link)).isNull();

    files.org.versions.update(ids.get(0), Map.of("Title", "Renamed"));
    files.org.replace(ids.get(1), FileBody.of("File X"));
    files.org.replaceAttachment(attachment, FileBody.of("Two"));
    s.passHours(1);
    s.sync();
    assertThat(files.downloaded()).containsExactlyInAnyOrder(ids.get(1), attachment);
    assertThat(List.of(files.textOf(ids.get(1)), files.textOf(attachment)))
        .containsExactly("File X", "Two");

    s.sync("--full");
    assertThat(files.downloaded()).isEmpty();
    s.init("--drop");
    s.sync();
    assertThat(files.downloaded()).isEmpty();
    assertThat(files.assertWhole("sf_contentversion", "versiondata")).hasSize(4);
    assertThat(files.assertWhole("sf_attachment", "body")).hasSize(1);
    assertThat(files.all()).hasSize(5);
  }

  @Test
  void theQueueOutlastsTheApiReserve() {
    files.upload(26);
    s.init();
    s.leaveApiCalls(20);

    Result stopped = s.json("sync").exits(Exit.POSTPONED).changes(inserted(30));
    long owed = count(stopped, "owed");
    assertThat(owed).isBetween(1L, 29L);
    files.assertHas(30 - (int) owed);
    assertThat(count(s.json("status"), "owed")).isEqualTo(owed);
    s.leaveApiCalls(1000);
    assertThat(s.run("check").out())
        .contains("ContentVersion is owed " + owed + " files. A file costs one API call");

    s.passHours(1);
    s.sync();
    assertThat(files.downloaded()).hasSize((int) owed);
    files.assertHas(30);
    assertThat(count(s.json("status"), "owed")).isZero();
  }

  @Test
  void aRefusedDownloadStopsNoOtherAndIsTriedLessAndLessOften() {
    s.init();
    s.passHours(1);
    s.refuse(bodyOf(ids.get(1)), "CONTENT_CUSTOMIZED_DOWNLOAD_EXCEPTION", "Not for you");

    Result first = s.json("sync").exits(Exit.PARTIAL);
    first.hasProblem("failed-files", "1 file could not be downloaded", ids.get(1), "Not for you");
    files.assertHas(3);
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(files.downloaded()).containsExactly(ids.get(1));
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(files.downloaded()).isEmpty();
    assertThat(count(s.json("status", "--strict").exits(Exit.PARTIAL), "failed")).isEqualTo(1);

    s.endFault();
    s.passHours(1);
    s.sync();
    files.assertHas(4);
  }

  @ParameterizedTest
  @CsvSource({"remove, 2", "flag, 4", "ignore, 4"})
  void aDeletedRowsFileFollowsDeletesAndAnErasedOneGoes(String deletes, int left) {
    s.defaults.put("deletes", deletes);
    s.load();
    files.org.deleteDocument(files.org.documentOf(ids.get(0)));
    files.org.versions.hardDelete(ids.get(1));
    // The daily reconcile finds the second.
    s.passDays(1);
    s.sync();
    files.assertHas(left);

    s.defaults.remove("blobs");
    s.json("erase", "ContentVersion", ids.get(2)).exits(Exit.OK);
    files.assertHas(left - 1);
  }

  @Test
  void verifyFindsMissingAndDamagedFilesAndARepairFetchesThem() throws IOException {
    s.load();
    Files.delete(files.directory.resolve(files.pathOf(ids.get(0))));
    Files.writeString(files.directory.resolve(files.pathOf(ids.get(1))), "File ?");

    assertThat(s.json("verify", "--deep").exits(Exit.DIFFERENT).findsNothing().number("files"))
        .isEqualTo(2);
    s.json("verify", "--deep", "--repair").exits(Exit.OK);

    assertThat(files.downloaded()).containsExactlyInAnyOrder(ids.get(0), ids.get(1));
    files.assertHas(4);
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void endedVersionsPointToAFileAgainOnceItIsRepaired() throws IOException {
    s.defaults.put("history", "true");
    s.load();
    files.org.versions.update(ids.get(0), Map.of("Title", "Renamed"));
    s.passHours(1);
    s.sync();
    String path = files.pathOf(ids.get(0));
    Files.delete(files.directory.resolve(path));

    s.json("verify", "--deep", "--repair").exits(Exit.OK);

    assertThat(new VersionsOf(s, "sf_contentversion").values(ids.get(0), "versiondata"))
        .containsExactly(path, path);
  }

  @Test
  void versionsPointOnlyToFilesThatExistAndAPrivacyRuleRemovesThemAll() {
    s.defaults.put("history", "true");
    VersionsOf versions = new VersionsOf(s, "sf_contentversion");
    s.load();
    files.org.replace(ids.get(0), FileBody.of("New"));
    files.org.deleteDocument(files.org.documentOf(ids.get(1)));
    s.passHours(1);
    s.sync();

    assertThat(versions.values(ids.get(0), "versiondata_sha256"))
        .containsExactly(
            FileBody.of("File 0").digest("SHA-256"), FileBody.of("New").digest("SHA-256"));
    assertThat(files.assertWhole("sf_contentversion_versions", "versiondata")).hasSize(5);
    versions.assertSound();

    s.top.put("privacy", "{exclude: [ContentVersion.VersionData]}");
    s.sync();
    files.assertHas(0);
    assertThat(versions.all("versiondata_sha256"))
        .extracting(VersionsOf.Version::value)
        .isNotEmpty()
        .containsOnlyNulls();

    s.top.remove("privacy");
    s.syncFinding("lifted-protection");
    files.assertHas(0);
    s.accept("ContentVersion", "lifted-protection");
    s.sync();
    files.assertHas(3);
    assertThat(versions.count()).isEqualTo(5);
  }
}
