package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.FileObjects;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Objects that Salesforce hands over only by their parents' Ids. */
class ParentFilterTest extends ContractTest {
  private FileObjects files;
  private List<String> versions;
  private List<String> links;

  @BeforeEach
  void fillOrg() {
    FilesOnDisk org = new FilesOnDisk(s);
    files = org.org;
    versions = org.upload(4);
    links = versions.stream().map(version -> files.share(version, org.account)).toList();
    s.defaults.clear();
    s.top.put("objects", "[ContentDocumentLink]");
    s.org.permit("PermissionsQueryAllFiles", false);
  }

  @Test
  void newAndRemovedLinksArriveInTheNextRun() {
    s.init();
    assertThat(s.load().changes(inserted(4)).warnings()).isEqualTo("[]");

    // Neither moves its document's stamp.
    files.share(versions.get(0), RecordIds.make("001", 7));
    files.links.delete(links.get(1));
    files.deleteDocument(files.documentOf(versions.get(2)));

    assertThat(s.sync().changes(inserted(1), deleted(2)).warnings()).isEqualTo("[]");
    s.assertMirrored(files.links);
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void linksStayIfTheirDocumentsWereNotRead() {
    s.org.permit("PermissionsQueryAllFiles", true);
    s.load();
    assertThat(s.queries(files.documents, "queryAll")).as("the plain query was enough").isEmpty();

    s.org.permit("PermissionsQueryAllFiles", false);
    s.defaults.put("massDelete", "allow");
    files.documents.setVisible(files.documentOf(versions.get(0)), false);
    files.links.delete(links.get(1));
    s.refuse(
        request -> request.soql().contains("ContentDocumentId IN"), "SERVER_UNAVAILABLE", "Down");
    s.json("sync").exits(Exit.PARTIAL).changesNothing();
    s.endFault();

    s.syncFinding("unlisted-parent")
        .changes(deleted(1))
        .hasProblem("unlisted-parent", "1 row is kept", "ContentDocument");
    s.assertMirrored(files.links);
    s.json("verify").exits(Exit.DIFFERENT).findsNothing();
    s.sync("--allow-mass-delete").changes(deleted(1));
  }
}
