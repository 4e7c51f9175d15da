#include "io/read/dialects.h"

#include <stddef.h>

const char *const AIRR_NAMES[] = {
    "sequence",        "junction",    "junction_aa", "v_call",  "d_call", "j_call",    "c_call",
    "duplicate_count", "sequence_id", "clone_id",    "cell_id", "locus",  "productive"};

const char *const CHAIN_SUFFIXES[] = {"_heavy", "_light", "_beta", "_alpha", NULL};

/* clang-format off */
const dialect DIALECTS[] = {
    {"AIRR",
     {[FIELD_SEQUENCE] = "sequence|sequence_alignment", [FIELD_JUNCTION] = "junction",
      [FIELD_JUNCTION_AA] = "junction_aa", [FIELD_CDR3] = "cdr3|cdr3_aa|cdr3_nt",
      [FIELD_V_CALL] = "v_call", [FIELD_D_CALL] = "d_call", [FIELD_J_CALL] = "j_call",
      [FIELD_C_CALL] = "c_call", [FIELD_COUNT] = "duplicate_count|umi_count", [FIELD_ID] = "sequence_id",
      [FIELD_CLONE] = "clone_id", [FIELD_CELL] = "cell_id", [FIELD_LOCUS] = "locus",
      [FIELD_PRODUCTIVE] = "productive"}},
    {"OAS", {[FIELD_COUNT] = "Redundancy"}},
    {"Change-O",
     {[FIELD_SEQUENCE] = "SEQUENCE_INPUT|SEQUENCE_VDJ|SEQUENCE_IMGT", [FIELD_COUNT] = "DUPCOUNT",
      [FIELD_CLONE] = "CLONE", [FIELD_PRODUCTIVE] = "FUNCTIONAL", [FIELD_C_CALL] = "ISOTYPE"}},
    {"MiXCR",
     {[FIELD_SEQUENCE] = "targetSequences|clonalSequence",
      [FIELD_JUNCTION] = "nSeqCDR3|nSeqImputedCDR3",
      [FIELD_JUNCTION_AA] = "aaSeqCDR3|aaSeqImputedCDR3",
      [FIELD_V_CALL] = "allVHitsWithScore|bestVHit|bestVGene|allVHits|allVGenes|bestVFamily",
      [FIELD_D_CALL] = "allDHitsWithScore|bestDHit|bestDGene|allDHits|allDGenes|bestDFamily",
      [FIELD_J_CALL] = "allJHitsWithScore|bestJHit|bestJGene|allJHits|allJGenes|bestJFamily",
      [FIELD_C_CALL] = "allCHitsWithScore|bestCHit|bestCGene|allCHits|allCGenes",
      [FIELD_COUNT] = "readCount|cloneCount|uniqueMoleculeCount|uniqueUMICount|uniqueTagCountUMI",
      [FIELD_CLONE] = "cloneId"},
     .scored_calls = true, .fractional_counts = true},
    {"immunoSEQ",
     {[FIELD_SEQUENCE] = "rearrangement", [FIELD_JUNCTION] = "cdr3_rearrangement",
      [FIELD_JUNCTION_AA] = "amino_acid|cdr3_amino_acid",
      [FIELD_V_CALL] = "v_gene_ties|v_resolved|v_gene*v_allele|v_family|v_family_ties",
      [FIELD_D_CALL] = "d_gene_ties|d_resolved|d_gene*d_allele|d_family|d_family_ties",
      [FIELD_J_CALL] = "j_gene_ties|j_resolved|j_gene*j_allele|j_family|j_family_ties",
      [FIELD_COUNT] = "templates|seq_reads|reads",
      [FIELD_JUNCTION_START] = "v_index", [FIELD_JUNCTION_LENGTH] = "cdr3_length"}},
    {"immunoSEQ",
     {[FIELD_SEQUENCE] = "nucleotide", [FIELD_JUNCTION_AA] = "aminoAcid",
      [FIELD_V_CALL] = "vGeneNameTies|vMaxResolved|vGeneName*vGeneAllele|vFamilyName|vFamilyTies",
      [FIELD_D_CALL] = "dGeneNameTies|dMaxResolved|dGeneName*dGeneAllele|dFamilyName|dFamilyTies",
      [FIELD_J_CALL] = "jGeneNameTies|jMaxResolved|jGeneName*jGeneAllele|jFamilyName|jFamilyTies",
      [FIELD_COUNT] = ("count (templates/reads)|count (templates)|count (reads)|"
                      "count..templates.reads.|count|copy|estimatedNumberGenomes"),
      [FIELD_JUNCTION_START] = "vIndex", [FIELD_JUNCTION_LENGTH] = "cdr3Length"}},
    {"10x contigs",
     {[FIELD_JUNCTION] = "cdr3_nt", [FIELD_CDR3] = "cdr3",
      [FIELD_V_CALL] = "v_gene", [FIELD_D_CALL] = "d_gene", [FIELD_J_CALL] = "j_gene",
      [FIELD_C_CALL] = "c_gene", [FIELD_COUNT] = "umis|reads", [FIELD_ID] = "contig_id",
      [FIELD_CLONE] = "raw_clonotype_id|clonotype_id", [FIELD_CELL] = "barcode",
      [FIELD_LOCUS] = "chain"}},
    {"VDJtools",
     {[FIELD_JUNCTION] = "cdr3nt", [FIELD_JUNCTION_AA] = "cdr3aa", [FIELD_V_CALL] = "v",
      [FIELD_D_CALL] = "d", [FIELD_J_CALL] = "j", [FIELD_COUNT] = "count|X.count"}},
    {"IGoR",
     {[FIELD_SEQUENCE] = "nt_sequence", [FIELD_JUNCTION] = "cdr3nt",
      [FIELD_JUNCTION_AA] = "cdr3aa", [FIELD_ID] = "seq_index"}},
    {"immunarch",
     {[FIELD_JUNCTION] = "CDR3.nt|CDR3.nucleotide.sequence",
      [FIELD_JUNCTION_AA] = "CDR3.aa|CDR3.amino.acid.sequence",
      [FIELD_V_CALL] = "V.name|V.gene", [FIELD_D_CALL] = "D.name|D.gene",
      [FIELD_J_CALL] = "J.name|J.gene", [FIELD_COUNT] = "Clones|Read.count|Umi.count|count"},
     .fractional_counts = true},
    {"antibody list",
     {[FIELD_CDR3] = "ref_heavyCDR3|heavyCDR3|CDRH3", [FIELD_V_CALL] = "heavyV|Heavy V Gene",
      [FIELD_J_CALL] = "heavyJ|Heavy J Gene", [FIELD_ID] = "name"}},
    {0}};
/* clang-format on */
