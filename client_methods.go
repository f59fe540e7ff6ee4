package lancens

import "context"

var _ Namespace = (*Client)(nil)

// CreateNamespace implements [Namespace.CreateNamespace].
func (c *Client) CreateNamespace(ctx context.Context, req *CreateNamespaceRequest) (*CreateNamespaceResponse, error) {
	return c.call[CreateNamespaceResponse](ctx, OpCreateNamespace, req)
}

// ListNamespaces implements [Namespace.ListNamespaces].
func (c *Client) ListNamespaces(ctx context.Context, req *ListNamespacesRequest) (*ListNamespacesResponse, error) {
	return c.call[ListNamespacesResponse](ctx, OpListNamespaces, req)
}

// DescribeNamespace implements [Namespace.DescribeNamespace].
func (c *Client) DescribeNamespace(ctx context.Context, req *DescribeNamespaceRequest) (*DescribeNamespaceResponse, error) {
	return c.call[DescribeNamespaceResponse](ctx, OpDescribeNamespace, req)
}

// NamespaceExists implements [Namespace.NamespaceExists].
func (c *Client) NamespaceExists(ctx context.Context, req *NamespaceExistsRequest) (*NamespaceExistsResponse, error) {
	return c.call[NamespaceExistsResponse](ctx, OpNamespaceExists, req)
}

// DropNamespace implements [Namespace.DropNamespace].
func (c *Client) DropNamespace(ctx context.Context, req *DropNamespaceRequest) (*DropNamespaceResponse, error) {
	return c.call[DropNamespaceResponse](ctx, OpDropNamespace, req)
}

// DeclareTable implements [Namespace.DeclareTable].
func (c *Client) DeclareTable(ctx context.Context, req *DeclareTableRequest) (*DeclareTableResponse, error) {
	return c.call[DeclareTableResponse](ctx, OpDeclareTable, req)
}

// RegisterTable implements [Namespace.RegisterTable].
func (c *Client) RegisterTable(ctx context.Context, req *RegisterTableRequest) (*RegisterTableResponse, error) {
	return c.call[RegisterTableResponse](ctx, OpRegisterTable, req)
}

// DescribeTable implements [Namespace.DescribeTable].
func (c *Client) DescribeTable(ctx context.Context, req *DescribeTableRequest) (*DescribeTableResponse, error) {
	return c.call[DescribeTableResponse](ctx, OpDescribeTable, req)
}

// TableExists implements [Namespace.TableExists].
func (c *Client) TableExists(ctx context.Context, req *TableExistsRequest) (*TableExistsResponse, error) {
	return c.call[TableExistsResponse](ctx, OpTableExists, req)
}

// ListTables implements [Namespace.ListTables].
func (c *Client) ListTables(ctx context.Context, req *ListTablesRequest) (*ListTablesResponse, error) {
	return c.call[ListTablesResponse](ctx, OpListTables, req)
}

// ListAllTables implements [Namespace.ListAllTables].
func (c *Client) ListAllTables(ctx context.Context, req *ListTablesRequest) (*ListTablesResponse, error) {
	return c.call[ListTablesResponse](ctx, OpListAllTables, req)
}

// RenameTable implements [Namespace.RenameTable].
func (c *Client) RenameTable(ctx context.Context, req *RenameTableRequest) (*RenameTableResponse, error) {
	return c.call[RenameTableResponse](ctx, OpRenameTable, req)
}

// DeregisterTable implements [Namespace.DeregisterTable].
func (c *Client) DeregisterTable(ctx context.Context, req *DeregisterTableRequest) (*DeregisterTableResponse, error) {
	return c.call[DeregisterTableResponse](ctx, OpDeregisterTable, req)
}

// DropTable implements [Namespace.DropTable].
func (c *Client) DropTable(ctx context.Context, req *DropTableRequest) (*DropTableResponse, error) {
	return c.call[DropTableResponse](ctx, OpDropTable, req)
}

// BatchCommitTables implements [Namespace.BatchCommitTables].
func (c *Client) BatchCommitTables(ctx context.Context, req *BatchCommitTablesRequest) (*BatchCommitTablesResponse, error) {
	return c.call[BatchCommitTablesResponse](ctx, OpBatchCommitTables, req)
}

// GetTableStats implements [Namespace.GetTableStats].
func (c *Client) GetTableStats(ctx context.Context, req *GetTableStatsRequest) (*GetTableStatsResponse, error) {
	return c.call[GetTableStatsResponse](ctx, OpGetTableStats, req)
}

// CountTableRows implements [Namespace.CountTableRows].
func (c *Client) CountTableRows(ctx context.Context, req *CountTableRowsRequest) (*CountTableRowsResponse, error) {
	return c.call[CountTableRowsResponse](ctx, OpCountTableRows, req)
}

// ListTableVersions implements [Namespace.ListTableVersions].
func (c *Client) ListTableVersions(ctx context.Context, req *ListTableVersionsRequest) (*ListTableVersionsResponse, error) {
	return c.call[ListTableVersionsResponse](ctx, OpListTableVersions, req)
}

// DescribeTableVersion implements [Namespace.DescribeTableVersion].
func (c *Client) DescribeTableVersion(ctx context.Context, req *DescribeTableVersionRequest) (*DescribeTableVersionResponse, error) {
	return c.call[DescribeTableVersionResponse](ctx, OpDescribeTableVersion, req)
}

// ListTableTags implements [Namespace.ListTableTags].
func (c *Client) ListTableTags(ctx context.Context, req *ListTableTagsRequest) (*ListTableTagsResponse, error) {
	return c.call[ListTableTagsResponse](ctx, OpListTableTags, req)
}

// GetTableTagVersion implements [Namespace.GetTableTagVersion].
func (c *Client) GetTableTagVersion(ctx context.Context, req *GetTableTagVersionRequest) (*GetTableTagVersionResponse, error) {
	return c.call[GetTableTagVersionResponse](ctx, OpGetTableTagVersion, req)
}

// ListTableBranches implements [Namespace.ListTableBranches].
func (c *Client) ListTableBranches(ctx context.Context, req *ListTableBranchesRequest) (*ListTableBranchesResponse, error) {
	return c.call[ListTableBranchesResponse](ctx, OpListTableBranches, req)
}

// ListTableIndices implements [Namespace.ListTableIndices].
func (c *Client) ListTableIndices(ctx context.Context, req *ListTableIndicesRequest) (*ListTableIndicesResponse, error) {
	return c.call[ListTableIndicesResponse](ctx, OpListTableIndices, req)
}

// DescribeTransaction implements [Namespace.DescribeTransaction].
func (c *Client) DescribeTransaction(ctx context.Context, req *DescribeTransactionRequest) (*DescribeTransactionResponse, error) {
	return c.call[DescribeTransactionResponse](ctx, OpDescribeTransaction, req)
}

// CreateTableVersion implements [Namespace.CreateTableVersion].
func (c *Client) CreateTableVersion(ctx context.Context, req *CreateTableVersionRequest) (*CreateTableVersionResponse, error) {
	return c.call[CreateTableVersionResponse](ctx, OpCreateTableVersion, req)
}

// BatchCreateTableVersions implements [Namespace.BatchCreateTableVersions].
func (c *Client) BatchCreateTableVersions(ctx context.Context, req *BatchCreateTableVersionsRequest) (*BatchCreateTableVersionsResponse, error) {
	return c.call[BatchCreateTableVersionsResponse](ctx, OpBatchCreateTableVersions, req)
}

// BatchDeleteTableVersions implements [Namespace.BatchDeleteTableVersions].
func (c *Client) BatchDeleteTableVersions(ctx context.Context, req *BatchDeleteTableVersionsRequest) (*BatchDeleteTableVersionsResponse, error) {
	return c.call[BatchDeleteTableVersionsResponse](ctx, OpBatchDeleteTableVersions, req)
}

// RestoreTable implements [Namespace.RestoreTable].
func (c *Client) RestoreTable(ctx context.Context, req *RestoreTableRequest) (*RestoreTableResponse, error) {
	return c.call[RestoreTableResponse](ctx, OpRestoreTable, req)
}

// CreateTableTag implements [Namespace.CreateTableTag].
func (c *Client) CreateTableTag(ctx context.Context, req *CreateTableTagRequest) (*CreateTableTagResponse, error) {
	return c.call[CreateTableTagResponse](ctx, OpCreateTableTag, req)
}

// UpdateTableTag implements [Namespace.UpdateTableTag].
func (c *Client) UpdateTableTag(ctx context.Context, req *UpdateTableTagRequest) (*UpdateTableTagResponse, error) {
	return c.call[UpdateTableTagResponse](ctx, OpUpdateTableTag, req)
}

// DeleteTableTag implements [Namespace.DeleteTableTag].
func (c *Client) DeleteTableTag(ctx context.Context, req *DeleteTableTagRequest) (*DeleteTableTagResponse, error) {
	return c.call[DeleteTableTagResponse](ctx, OpDeleteTableTag, req)
}

// CreateTableBranch implements [Namespace.CreateTableBranch].
func (c *Client) CreateTableBranch(ctx context.Context, req *CreateTableBranchRequest) (*CreateTableBranchResponse, error) {
	return c.call[CreateTableBranchResponse](ctx, OpCreateTableBranch, req)
}

// DeleteTableBranch implements [Namespace.DeleteTableBranch].
func (c *Client) DeleteTableBranch(ctx context.Context, req *DeleteTableBranchRequest) (*DeleteTableBranchResponse, error) {
	return c.call[DeleteTableBranchResponse](ctx, OpDeleteTableBranch, req)
}

// AlterTableAddColumns implements [Namespace.AlterTableAddColumns].
func (c *Client) AlterTableAddColumns(ctx context.Context, req *AlterTableAddColumnsRequest) (*AlterTableAddColumnsResponse, error) {
	return c.call[AlterTableAddColumnsResponse](ctx, OpAlterTableAddColumns, req)
}

// AlterTableAlterColumns implements [Namespace.AlterTableAlterColumns].
func (c *Client) AlterTableAlterColumns(ctx context.Context, req *AlterTableAlterColumnsRequest) (*AlterTableAlterColumnsResponse, error) {
	return c.call[AlterTableAlterColumnsResponse](ctx, OpAlterTableAlterColumns, req)
}

// AlterTableDropColumns implements [Namespace.AlterTableDropColumns].
func (c *Client) AlterTableDropColumns(ctx context.Context, req *AlterTableDropColumnsRequest) (*AlterTableDropColumnsResponse, error) {
	return c.call[AlterTableDropColumnsResponse](ctx, OpAlterTableDropColumns, req)
}

// UpdateFieldMetadata implements [Namespace.UpdateFieldMetadata].
func (c *Client) UpdateFieldMetadata(ctx context.Context, req *UpdateFieldMetadataRequest) (*UpdateFieldMetadataResponse, error) {
	return c.call[UpdateFieldMetadataResponse](ctx, OpUpdateFieldMetadata, req)
}

// UpdateTableSchemaMetadata implements [Namespace.UpdateTableSchemaMetadata].
func (c *Client) UpdateTableSchemaMetadata(ctx context.Context, req *UpdateTableSchemaMetadataRequest) (*UpdateTableSchemaMetadataResponse, error) {
	return c.call[UpdateTableSchemaMetadataResponse](ctx, OpUpdateTableSchemaMetadata, req)
}

// AlterTransaction implements [Namespace.AlterTransaction].
func (c *Client) AlterTransaction(ctx context.Context, req *AlterTransactionRequest) (*AlterTransactionResponse, error) {
	return c.call[AlterTransactionResponse](ctx, OpAlterTransaction, req)
}

// CreateTable implements [Namespace.CreateTable].
func (c *Client) CreateTable(ctx context.Context, req *CreateTableRequest) (*CreateTableResponse, error) {
	return c.call[CreateTableResponse](ctx, OpCreateTable, req)
}

// InsertIntoTable implements [Namespace.InsertIntoTable].
func (c *Client) InsertIntoTable(ctx context.Context, req *InsertIntoTableRequest) (*InsertIntoTableResponse, error) {
	return c.call[InsertIntoTableResponse](ctx, OpInsertIntoTable, req)
}

// MergeInsertIntoTable implements [Namespace.MergeInsertIntoTable].
func (c *Client) MergeInsertIntoTable(ctx context.Context, req *MergeInsertIntoTableRequest) (*MergeInsertIntoTableResponse, error) {
	return c.call[MergeInsertIntoTableResponse](ctx, OpMergeInsertIntoTable, req)
}

// UpdateTable implements [Namespace.UpdateTable].
func (c *Client) UpdateTable(ctx context.Context, req *UpdateTableRequest) (*UpdateTableResponse, error) {
	return c.call[UpdateTableResponse](ctx, OpUpdateTable, req)
}

// DeleteFromTable implements [Namespace.DeleteFromTable].
func (c *Client) DeleteFromTable(ctx context.Context, req *DeleteFromTableRequest) (*DeleteFromTableResponse, error) {
	return c.call[DeleteFromTableResponse](ctx, OpDeleteFromTable, req)
}

// QueryTable implements [Namespace.QueryTable].
func (c *Client) QueryTable(ctx context.Context, req *QueryTableRequest) (*QueryTableResponse, error) {
	return c.call[QueryTableResponse](ctx, OpQueryTable, req)
}

// ExplainTableQueryPlan implements [Namespace.ExplainTableQueryPlan].
func (c *Client) ExplainTableQueryPlan(ctx context.Context, req *ExplainTableQueryPlanRequest) (*ExplainTableQueryPlanResponse, error) {
	return c.call[ExplainTableQueryPlanResponse](ctx, OpExplainTableQueryPlan, req)
}

// AnalyzeTableQueryPlan implements [Namespace.AnalyzeTableQueryPlan].
func (c *Client) AnalyzeTableQueryPlan(ctx context.Context, req *AnalyzeTableQueryPlanRequest) (*AnalyzeTableQueryPlanResponse, error) {
	return c.call[AnalyzeTableQueryPlanResponse](ctx, OpAnalyzeTableQueryPlan, req)
}

// CreateTableIndex implements [Namespace.CreateTableIndex].
func (c *Client) CreateTableIndex(ctx context.Context, req *CreateTableIndexRequest) (*CreateTableIndexResponse, error) {
	return c.call[CreateTableIndexResponse](ctx, OpCreateTableIndex, req)
}

// CreateTableScalarIndex implements [Namespace.CreateTableScalarIndex].
func (c *Client) CreateTableScalarIndex(ctx context.Context, req *CreateTableIndexRequest) (*CreateTableScalarIndexResponse, error) {
	return c.call[CreateTableScalarIndexResponse](ctx, OpCreateTableScalarIndex, req)
}

// DescribeTableIndexStats implements [Namespace.DescribeTableIndexStats].
func (c *Client) DescribeTableIndexStats(ctx context.Context, req *DescribeTableIndexStatsRequest) (*DescribeTableIndexStatsResponse, error) {
	return c.call[DescribeTableIndexStatsResponse](ctx, OpDescribeTableIndexStats, req)
}

// DropTableIndex implements [Namespace.DropTableIndex].
func (c *Client) DropTableIndex(ctx context.Context, req *DropTableIndexRequest) (*DropTableIndexResponse, error) {
	return c.call[DropTableIndexResponse](ctx, OpDropTableIndex, req)
}

// AlterTableBackfillColumns implements [Namespace.AlterTableBackfillColumns].
func (c *Client) AlterTableBackfillColumns(ctx context.Context, req *AlterTableBackfillColumnsRequest) (*AlterTableBackfillColumnsResponse, error) {
	return c.call[AlterTableBackfillColumnsResponse](ctx, OpAlterTableBackfillColumns, req)
}

// CreateMaterializedView implements [Namespace.CreateMaterializedView].
func (c *Client) CreateMaterializedView(ctx context.Context, req *CreateMaterializedViewRequest) (*CreateMaterializedViewResponse, error) {
	return c.call[CreateMaterializedViewResponse](ctx, OpCreateMaterializedView, req)
}

// RefreshMaterializedView implements [Namespace.RefreshMaterializedView].
func (c *Client) RefreshMaterializedView(ctx context.Context, req *RefreshMaterializedViewRequest) (*RefreshMaterializedViewResponse, error) {
	return c.call[RefreshMaterializedViewResponse](ctx, OpRefreshMaterializedView, req)
}
