--- !Analysis
Pass:            kernel-resource-usage
Name:            FunctionName
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          'Function Name: '
  - FunctionName:    scale
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            NumSGPR
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    TotalSGPRs: '
  - NumSGPR:         '10'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            NumVGPR
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    VGPRs: '
  - NumVGPR:         '2'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            NumAGPR
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    AGPRs: '
  - NumAGPR:         '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            ScratchSize
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    ScratchSize [bytes/lane]: '
  - ScratchSize:     '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            DynamicStack
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    Dynamic Stack: '
  - DynamicStack:    'False'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            Occupancy
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    Occupancy [waves/SIMD]: '
  - Occupancy:       '10'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            SGPRSpill
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    SGPRs Spill: '
  - SGPRSpill:       '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            VGPRSpill
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    VGPRs Spill: '
  - VGPRSpill:       '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            BytesLDS
DebugLoc:        { File: 'src/small.hip', Line: 4, Column: 0 }
Function:        scale
Args:
  - String:          '    LDS Size [bytes/block]: '
  - BytesLDS:        '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            FunctionName
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          'Function Name: '
  - FunctionName:    _Z6lookupPii
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            NumSGPR
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    TotalSGPRs: '
  - NumSGPR:         '16'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            NumVGPR
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    VGPRs: '
  - NumVGPR:         '5'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            NumAGPR
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    AGPRs: '
  - NumAGPR:         '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            ScratchSize
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    ScratchSize [bytes/lane]: '
  - ScratchSize:     '144'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            DynamicStack
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    Dynamic Stack: '
  - DynamicStack:    'False'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            Occupancy
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    Occupancy [waves/SIMD]: '
  - Occupancy:       '10'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            SGPRSpill
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    SGPRs Spill: '
  - SGPRSpill:       '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            VGPRSpill
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    VGPRs Spill: '
  - VGPRSpill:       '0'
...
--- !Analysis
Pass:            kernel-resource-usage
Name:            BytesLDS
DebugLoc:        { File: 'src/small.hip', Line: 7, Column: 0 }
Function:        _Z6lookupPii
Args:
  - String:          '    LDS Size [bytes/block]: '
  - BytesLDS:        '0'
...
