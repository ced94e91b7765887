function refuse(kind, template, varargin)
error(['gpubench:' kind], ['gbArray: ' template], varargin{:});
end
